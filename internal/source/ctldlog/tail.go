package ctldlog

// Tail keeps the last lines that it is given.
type Tail struct {
	most, oldest int
	texts        [][]byte
	clock        *clock
	// Dropped counts the earlier lines.
	Dropped int
}

// NewTail keeps so many lines, which must be at least one.
func NewTail(most int) *Tail { return &Tail{most: most} }

// Add keeps a copy of the line.
func (t *Tail) Add(line *Line) {
	t.clock = line.clock
	if len(t.texts) < t.most {
		t.texts = append(t.texts, append([]byte(nil), line.Text...))
		return
	}
	t.texts[t.oldest] = append(t.texts[t.oldest][:0], line.Text...)
	t.oldest, t.Dropped = (t.oldest+1)%t.most, t.Dropped+1
}

// Emit passes on the lines, oldest first.
func (t *Tail) Emit(emit func(*Line)) {
	line := Line{clock: t.clock}
	for i := range t.texts {
		line.split(t.texts[(t.oldest+i)%len(t.texts)])
		emit(&line)
	}
}
