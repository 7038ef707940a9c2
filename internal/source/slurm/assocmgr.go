package slurm

import (
	"context"
	"errors"
	"slices"
	"strings"

	"golang.org/x/sync/errgroup"

	"github.com/sfit-hpc/sfit/internal/model/limits"
	"github.com/sfit-hpc/sfit/internal/model/units"
)

// Limits returns the limits and use of every account and QOS, and of the named users.
func (c *Client) Limits(ctx context.Context, users []string) (*limits.Records, error) {
	// With no user named, the controller would send every user's records.
	users = append(slices.Clip(users), "root")
	slices.Sort(users)
	answer, err := c.Ask(ctx, c.command("scontrol", "show", "assoc_mgr", "flags=users,assoc,qos",
		"users="+strings.Join(slices.Compact(users), ",")))
	if err != nil {
		return nil, err
	}
	if !strings.Contains(answer.Stdout, "Association Manager") {
		return nil, failure(Command{Name: "scontrol"}, answer.Stderr, errors.New("it printed no limits")) // yet it exits 0
	}
	return ParseLimits(answer.Stdout), nil
}

// ParseLimits reads the output of `scontrol show assoc_mgr`.
func ParseLimits(text string) *limits.Records {
	p := limitsParser{records: &limits.Records{}, logins: map[string]string{}}
	for line := range strings.Lines(text) {
		p.readLine(strings.TrimRight(line, " \r\n"))
	}
	return p.records
}

type limitsParser struct {
	records *limits.Records
	// logins has the name of each uid, since a QOS lists its users by uid alone before 23.02.
	logins map[string]string

	association *limits.Association
	qos         *limits.QOS
	members     map[string]limits.Figures
	areUsers    bool
	figures     limits.Figures
}

func (p *limitsParser) readLine(line string) {
	text := strings.TrimLeft(line, " ")
	key, rest, isSetting := strings.Cut(text, "=")
	switch isIndented := text != line; {
	case !isIndented:
		p.startRecord(key, rest)
	case p.qos != nil && text == "Account Limits":
		p.members, p.areUsers = p.qos.ByAccount, false
	case p.qos != nil && text == "User Limits":
		p.members, p.areUsers = p.qos.ByUser, true
	case p.members != nil && !isSetting && !strings.HasPrefix(text, "No "):
		name, _ := cutNumber(text)
		if login, found := p.logins[name]; found && p.areUsers {
			name = login
		}
		p.figures = limits.Figures{}
		p.members[name] = p.figures
	case key == "ParentAccount" && p.association != nil:
		parent, _, _ := strings.Cut(rest, " Lft=")
		parent, _, _ = strings.Cut(parent, " Lineage=")
		p.association.Parent, _ = cutNumber(parent)
	case p.figures != nil && key != "Comment":
		for setting := range strings.FieldsSeq(text) {
			name, value, _ := strings.Cut(setting, "=")
			readFigures(p.figures, limits.Kind(name), value)
		}
	}
}

func (p *limitsParser) startRecord(key, rest string) {
	p.association, p.qos, p.members, p.figures = nil, nil, nil, nil
	between := func(from, to string) string {
		_, value, _ := strings.Cut(rest, from)
		value, _, _ = strings.Cut(value, to)
		return value
	}
	switch key {
	case "UserName":
		login, uid := cutNumber(between("", " DefAccount="))
		p.logins[uid] = login
	case "ClusterName":
		user, _ := cutNumber(between(" UserName=", " Partition="))
		p.figures = limits.Figures{}
		p.association = &limits.Association{
			Account: between(" Account=", " UserName="), User: user, Partition: between(" Partition=", " "), Figures: p.figures,
		}
		p.records.Associations = append(p.records.Associations, p.association)
	case "QOS":
		name, _ := cutNumber(rest)
		p.figures = limits.Figures{}
		p.qos = &limits.QOS{
			Name: name, Figures: p.figures, ByUser: map[string]limits.Figures{}, ByAccount: map[string]limits.Figures{},
		}
		p.records.QOS = append(p.records.QOS, p.qos)
	}
}

// cutNumber splits "ana(1001)" and "944(943)".
func cutNumber(text string) (before, number string) {
	open := strings.LastIndexByte(text, '(')
	if open < 0 || !strings.HasSuffix(text, ")") {
		return text, ""
	}
	return text[:open], text[open+1 : len(text)-1]
}

// readFigures reads "7(1)" or "cpu=944(943),mem=N(800)". N is no limit.
func readFigures(figures limits.Figures, kind limits.Kind, list string) {
	if !slices.Contains(limits.Kinds, kind) || list == "" {
		return
	}
	for item := range strings.SplitSeq(list, ",") {
		key := limits.Key{Kind: kind, Resource: limits.Jobs}
		if name, value, isTRES := strings.Cut(item, "="); isTRES {
			key.Resource, item = limits.Resource(name), value
		} else if kind.IsTime() {
			key.Resource = limits.Wall
		}
		limit, used := cutNumber(item)
		figures[key] = limits.Figure{Limit: key.Resource.Parse(limit), Used: decimal[limits.Amount](used)}
	}
}

// LimitDetails are what only the accounting database tells: each QOS's flags, factors and limits per member,
// and which QOS some users' associations may use.
type LimitDetails struct {
	qos     [][]string
	allowed map[association]string
}

type association struct{ account, user, partition string }

// LimitDetails has those of the named users, or of everyone if none is named. It has none if it fails.
func (c *Client) LimitDetails(ctx context.Context, cluster string, users []string) (d LimitDetails, _ error) {
	group, ctx := errgroup.WithContext(ctx)
	group.Go(func() (err error) {
		d.qos, err = c.qosRows(ctx)
		return err
	})
	group.Go(func() error {
		conditions := []string{"clusters=" + cluster}
		if len(users) > 0 {
			conditions = slices.Insert(conditions, 0, "users="+strings.Join(users, ","))
		}
		rows, err := c.listing(ctx, "associations", []string{"Account", "User", "Partition", "QOS"}, conditions...)
		d.allowed = map[association]string{}
		for _, cells := range rows {
			d.allowed[association{cells[0], cells[1], cells[2]}] = cells[3]
		}
		return err
	})
	if err := group.Wait(); err != nil {
		return LimitDetails{}, err
	}
	return d, nil
}

// Complete adds the details to the controller's records.
func (d LimitDetails) Complete(records *limits.Records) {
	for _, cells := range d.qos {
		if q := records.FindQOS(cells[0]); q != nil {
			q.Flags, q.UsageFactor, q.PerMember = strings.Split(cells[1], ","), decimal[float64](cells[2]), limits.Figures{}
			for i, kind := range memberKinds {
				readFigures(q.PerMember, kind, cells[3+i])
			}
			if at := 3 + len(memberKinds); at < len(cells) {
				q.LimitFactor = units.NonZero(decimal[float64](cells[at]).Or(0))
			}
		}
	}
	for _, a := range records.Associations {
		if allowed := d.allowed[association{a.Account, a.User, a.Partition}]; allowed != "" && a.User != "" {
			a.QOS = strings.Split(allowed, ",")
		}
	}
}

// qosRows returns each QOS's name, flags, usage factor and memberColumns, and then its limit factor, where the release
// has one.
func (c *Client) qosRows(ctx context.Context) ([][]string, error) {
	columns := append([]string{"Name", "Flags", "UsageFactor"}, memberColumns...)
	format := "format=" + strings.Join(columns, ",")
	rows, err := c.managerRows(ctx, "qos", format+",LimitFactor")
	if err != nil && strings.Contains(err.Error(), "Unknown field") {
		rows, err = c.managerRows(ctx, "qos", format)
	}
	return slices.DeleteFunc(rows, func(cells []string) bool { return len(cells) < len(columns) }), err
}

var (
	memberColumns = []string{
		"MaxTRESPU", "MaxJobsPU", "MaxSubmitJobsPerUser", "MaxTRESPA", "MaxJobsPA", "MaxSubmitJobsPerAccount",
	}
	memberKinds = []limits.Kind{
		limits.MaxTRESPU, limits.MaxJobsPU, limits.MaxSubmitJobsPU, limits.MaxTRESPA, limits.MaxJobsPA,
		limits.MaxSubmitJobsPA,
	}
)
