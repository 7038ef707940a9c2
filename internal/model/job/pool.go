package job

import "sync"

var recycled = sync.Pool{New: func() any { return new(Job) }}

// New copies a record, and its steps, into recycled memory where there is some.
func New(record *Job, steps []Step) *Job {
	j, _ := recycled.Get().(*Job)
	copied := j.Steps[:0]
	copied = append(copied, steps...)
	if *j = *record; len(steps) > 0 {
		j.Steps = copied
	}
	return j
}

// Recycle hands a job's memory to the next New; nothing may refer to the job afterwards. It is never required,
// but spares a sum over a long stream a quarter of its time.
func (j *Job) Recycle() { recycled.Put(j) }
