package field

// Stream is a list for JSON whose items are made as it is written, by a function that is called once.
func Stream(produce func(add func(Value))) Value {
	return Value{kind: list, items: func(yield func(Value) bool) {
		wanted := true
		produce(func(item Value) { wanted = wanted && yield(item) })
	}}
}
