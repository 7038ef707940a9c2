package record

import (
	"strconv"
	"testing"
)

func TestALargeArrayRecordsSomeTasks(t *testing.T) {
	for _, c := range []struct{ first, last, step, want int }{
		{1, 64, 1, 64}, {1, 65, 1, 33}, {0, 9999, 1, 64}, {5, 50000, 5, 64}, {1000, 1063, 1, 64},
	} {
		set := func(name string, value int) { t.Setenv("SLURM_ARRAY_TASK_"+name, strconv.Itoa(value)) }
		set("MIN", c.first)
		set("MAX", c.last)
		set("STEP", c.step)
		set("COUNT", (c.last-c.first)/c.step+1)
		chosen := 0
		for task := c.first; task <= c.last; task += c.step {
			set("ID", task)
			if isChosen() {
				chosen++
			}
		}
		if chosen != c.want {
			t.Errorf("%+v: %d are recorded", c, chosen)
		}
	}
}
