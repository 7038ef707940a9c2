package slurm

import (
	"context"
	"strings"

	"github.com/sfit-hpc/sfit/internal/model/cluster"
)

// Roles returns the operators, administrators and coordinators, by login. Slurm itself adds the accounts below a
// coordinated one.
func (c *Client) Roles(ctx context.Context) (map[string]cluster.Role, error) {
	rows, err := c.listing(ctx, "users", []string{"User", "AdminLevel", "Coordinators"}, "withcoord")
	if err != nil {
		return nil, err
	}
	roles := map[string]cluster.Role{}
	for _, cells := range rows {
		role := cluster.Role{
			IsOperator:  cells[1] == "Operator" || cells[1] == "Administrator",
			Coordinates: strings.FieldsFunc(cells[2], func(r rune) bool { return r == ',' }),
		}
		if role.IsOperator || len(role.Coordinates) > 0 {
			roles[cells[0]] = role
		}
	}
	return roles, nil
}
