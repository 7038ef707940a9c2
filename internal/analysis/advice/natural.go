package advice

import (
	"math"
	"sort"
	"sync"

	"github.com/sfit-hpc/sfit/internal/model/units"
)

// ladder is the values that people would write for a resource, in rising order.
type ladder []float64

// above returns the least value that is no less than the amount.
func (l ladder) above(amount float64) float64 {
	if at := sort.SearchFloat64s(l, amount); at < len(l) {
		return l[at]
	}
	return math.Ceil(amount/l[len(l)-1]) * l[len(l)-1]
}

func (l ladder) with(unit float64, values ...float64) ladder {
	for _, value := range values {
		l = append(l, value*unit)
	}
	return l
}

// natural has the ladders of memory, in bytes, and of time, in seconds.
var natural = sync.OnceValue(func() [resources]ladder {
	sizes := ladder{}.with(float64(units.MiB), 100, 150, 200, 250, 300, 400, 500, 600, 800, 1024, 1200, 1500)
	sizes = sizes.with(float64(units.GiB), 2, 3, 4, 5, 6, 8, 10, 12, 14, 16, 20, 24, 28, 32, 36, 40, 48,
		56, 64, 72, 80, 96, 112, 128, 144, 160, 180, 200, 224, 256, 300, 350, 400, 450, 500, 600, 650, 700, 750, 800,
		900, 1024, 1280, 1536, 2048, 3072, 4096)
	times := ladder{}.with(60, 5, 10, 15, 20, 30, 45, 60, 90)
	times = times.with(3600, 2, 3, 4, 5, 6, 8, 10, 12, 14, 16, 18, 20, 24, 28, 32, 36, 42, 48, 60)
	times = times.with(units.Day.Seconds(), 3, 3.5, 4, 4.5, 5, 6, 6.5, 7, 8, 10, 12, 14, 17, 21, 28)
	return [resources]ladder{sizes, times}
})

// nextCPUCount steps through 1, 2, 3, 4, 6, 8, 12, 16, 24, 32 and so on.
func nextCPUCount(count int) int {
	if count&(count-1) == 0 {
		return count + max(count/2, 1)
	}
	return count + count/3
}
