package demo

// waiting returns the jobs that stay in the queue.
func waiting() []run {
	pending := func(r run, reason string) run {
		r.reason = reason
		return r
	}
	return []run{
		pending(submitted(48150, 35*minute, 0, galaxy, behaviour{}), "Resources"),
		pending(submitted(48152, 20*minute, 0, assemble, behaviour{}), "Priority"),
	}
}
