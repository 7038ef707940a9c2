package slurm

import (
	"context"
	"regexp"
	"strings"
	"sync"

	"github.com/sfit-hpc/sfit/internal/model/cluster"
)

// Partitions returns those that the caller may use, as they are now, without the shapes of their nodes.
func (c *Client) Partitions(ctx context.Context) ([]cluster.Partition, error) {
	text, err := c.output(ctx, "scontrol", "--oneliner", "show", "partition")
	return parsePartitions(text), err
}

// gpuItem reads one item of a list such as "gpu:a100:2(S:0-1),gpu:(null):1(IDX:0,3),shard:8".
var gpuItem = sync.OnceValue(func() *regexp.Regexp {
	return regexp.MustCompile(`(?:^|,)gpu:(?:(\(null\)|[^:,(]+):)?(\d+)\b`)
})

func parseGPUs(list string) (stock []cluster.GPUStock) {
	for _, item := range gpuItem().FindAllStringSubmatch(list, -1) {
		count := queueCount(item[2]).Or(0)
		stock = append(stock, cluster.GPUStock{Model: strings.TrimPrefix(item[1], "(null)"), Total: count, Free: count})
	}
	return stock
}

// takeGPUs subtracts those in use. A node may list one model several times, once for each socket.
func takeGPUs(stock []cluster.GPUStock, usedList string) {
	for _, used := range parseGPUs(usedList) {
		for i := range stock {
			if used.Model == stock[i].Model || used.Model == "" || stock[i].Model == "" {
				taken := min(used.Total, stock[i].Free)
				stock[i].Free, used.Total = stock[i].Free-taken, used.Total-taken
			}
		}
	}
}
