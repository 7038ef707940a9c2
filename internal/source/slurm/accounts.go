package slurm

import (
	"context"
	"math/big"
	"slices"
	"strings"

	"github.com/sfit-hpc/sfit/internal/model/cluster"
	"github.com/sfit-hpc/sfit/internal/model/limits"
	"github.com/sfit-hpc/sfit/internal/model/money"
	"github.com/sfit-hpc/sfit/internal/model/units"
)

// AccountParents returns the parent of each account; "root" has none, and is no key.
// Under PrivateData, accounts that the caller may not see are missing.
func (c *Client) AccountParents(ctx context.Context, cluster string) (map[string]string, error) {
	return c.parents(ctx, cluster)
}

// AccountParentsEver is AccountParents with the deleted accounts too, whose jobs still count for those over them.
func (c *Client) AccountParentsEver(ctx context.Context, cluster string) (map[string]string, error) {
	return c.parents(ctx, cluster, "withdeleted")
}

func (c *Client) parents(ctx context.Context, cluster string, conditions ...string) (map[string]string, error) {
	if cluster != "" {
		conditions = append(conditions, "clusters="+cluster)
	}
	rows, err := c.listing(ctx, "associations", []string{"Account", "ParentName"}, conditions...)
	if err != nil {
		return nil, err
	}
	parents := map[string]string{}
	for _, cells := range rows {
		if cells[1] != "" { // a user's row names no parent
			parents[cells[0]] = cells[1]
		}
	}
	return parents, nil
}

// Sight is what a user may see in spite of PrivateData.
type Sight struct {
	// Everything is for operators and administrators.
	Everything bool
	// Accounts are those that the user coordinates.
	Accounts []string
}

// Covers reports whether every job of the accounts is seen. With none named, that is of every account.
func (s Sight) Covers(accounts []string) bool {
	isHidden := func(account string) bool { return !slices.Contains(s.Accounts, account) }
	return s.Everything || len(accounts) > 0 && !slices.ContainsFunc(accounts, isHidden)
}

// SightOf returns what a user may see in spite of PrivateData.
func (c *Client) SightOf(ctx context.Context, user string) (Sight, error) {
	rows, err := c.listing(ctx, "user", []string{"AdminLevel", "Coordinators"}, "names="+user, "withcoord")
	var sight Sight
	for _, cells := range rows {
		sight = Sight{cells[0] == "Operator" || cells[0] == "Administrator", strings.Split(cells[1], ",")}
	}
	return sight, err
}

// listing returns the rows of sacctmgr's that have every one of the columns.
func (c *Client) listing(
	ctx context.Context, entity string, columns []string, conditions ...string,
) ([][]string, error) {
	rows, err := c.managerRows(ctx,
		slices.Concat([]string{entity}, conditions, []string{"format=" + strings.Join(columns, ",")})...)
	return slices.DeleteFunc(rows, func(cells []string) bool { return len(cells) != len(columns) }), err
}

// rowsOf returns the lines that have so many cells between bars. Other lines, such as "CLUSTER: name", are no rows.
func rowsOf(text string, width int) [][]string {
	var rows [][]string
	for line := range strings.Lines(text) {
		if cells := strings.Split(strings.TrimRight(line, "\r\n"), "|"); len(cells) == width {
			rows = append(rows, cells)
		}
	}
	return rows
}

// QOSNames lists every QOS that a job may have had, deleted ones too.
func (c *Client) QOSNames(ctx context.Context) ([]string, error) {
	rows, err := c.listing(ctx, "qos", []string{"Name"}, "withdeleted")
	return slices.Concat(rows...), err
}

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

// UsageFactors returns what each QOS multiplies the charged time by, deleted ones too.
func (c *Client) UsageFactors(ctx context.Context) (map[string]*big.Rat, error) {
	rows, err := c.listing(ctx, "qos", []string{"Name", "UsageFactor"}, "withdeleted")
	factors := map[string]*big.Rat{}
	for _, cells := range rows {
		if factor, isNumber := money.ParseDecimal(cells[1]); isNumber {
			factors[cells[0]] = factor
		}
	}
	return factors, err
}

// QuotaOf returns an account's own GrpTRESMins of a resource, as the accounting database has it.
func (c *Client) QuotaOf(
	ctx context.Context, cluster, account string, resource limits.Resource,
) (minutes units.Maybe[limits.Amount], _ error) {
	rows, err := c.listing(ctx, "associations", []string{"Account", "User", "GrpTRESMins"},
		"clusters="+cluster, "accounts="+account)
	for _, cells := range rows {
		if cells[0] == account && cells[1] == "" {
			figures := limits.Figures{}
			readFigures(figures, limits.GrpTRESMins, cells[2])
			minutes = figures[limits.Key{Kind: limits.GrpTRESMins, Resource: resource}].Limit
		}
	}
	return minutes, err
}
