package limits

import (
	"cmp"
	"maps"
	"slices"
	"strings"

	"github.com/sfit-hpc/sfit/internal/model/units"
)

// Figure is what assoc_mgr writes as limit(used). A limit that is not set is unknown.
type Figure struct{ Limit, Used units.Maybe[Amount] }

// Figures are those of one association or QOS, or of one member of a QOS.
type Figures map[Key]Figure

// Limited returns the keys that have a limit, in the order in which they are shown.
func (f Figures) Limited() []Key {
	keys := slices.DeleteFunc(slices.Collect(maps.Keys(f)), func(key Key) bool { return !f[key].Limit.IsKnown() })
	slices.SortFunc(keys, func(a, b Key) int {
		return cmp.Or(slices.Index(Kinds, a.Kind)-slices.Index(Kinds, b.Kind), cmp.Compare(a.Resource, b.Resource))
	})
	return keys
}

// Association is an account, or a user in an account and perhaps in only one partition.
type Association struct {
	Account, User, Partition string
	// Parent is an account's parent.
	Parent  string
	Figures Figures
	// QOS lists those that its jobs may use.
	QOS []string
}

// QOS is a quality of service.
type QOS struct {
	Name string
	// Flags is nil where they are unknown.
	Flags   []string
	Figures Figures
	// UsageFactor multiplies the time that is charged. It is 1 unless it is known.
	UsageFactor units.Maybe[float64]
	// LimitFactor, where it is set, multiplies the GrpTRES and MaxTRESPJ of associations.
	LimitFactor units.Maybe[float64]
	// ByUser and ByAccount have the members that Slurm has tracked. PerMember has the limits that hold for any.
	ByUser, ByAccount map[string]Figures
	PerMember         Figures
}

// Has reports whether the QOS has a flag, such as NoDecay. A nil QOS has none.
func (q *QOS) Has(flag string) bool {
	return q != nil && slices.ContainsFunc(q.Flags, func(other string) bool { return strings.EqualFold(other, flag) })
}

// Records is what the controller knows of limits and their use.
type Records struct {
	Associations []*Association
	QOS          []*QOS

	accounts map[string]*Association
	children map[string][]string
}

// Index makes questions about thousands of accounts quick. Parents adds to each family the accounts that were deleted.
func (r *Records) Index(parents map[string]string) {
	r.accounts, r.children = map[string]*Association{}, r.childrenByParent()
	for _, a := range r.Associations {
		if a.User == "" && a.Partition == "" {
			r.accounts[a.Account] = a
		}
	}
	for account, parent := range parents {
		if r.accounts[account] == nil {
			r.children[parent] = append(r.children[parent], account)
		}
	}
}

func (r *Records) childrenByParent() map[string][]string {
	children := map[string][]string{}
	for _, a := range r.Associations {
		if a.User == "" {
			children[a.Parent] = append(children[a.Parent], a.Account)
		}
	}
	return children
}

// FindQOS returns the named QOS, or nil.
func (r *Records) FindQOS(name string) *QOS {
	if at := slices.IndexFunc(r.QOS, func(q *QOS) bool { return q.Name == name }); at >= 0 {
		return r.QOS[at]
	}
	return nil
}

// FindAccount returns an account's own association, or nil.
func (r *Records) FindAccount(name string) *Association {
	if r.accounts != nil {
		return r.accounts[name]
	}
	return r.find(name, "", "")
}

func (r *Records) find(account, user, partition string) *Association {
	for _, a := range r.Associations {
		if a.Account == account && a.User == user && a.Partition == partition {
			return a
		}
	}
	return nil
}

// OfUser returns a user's associations.
func (r *Records) OfUser(user string) []*Association {
	return slices.DeleteFunc(slices.Clone(r.Associations), func(a *Association) bool {
		return a.User != user || user == ""
	})
}

// Lineage returns an account and its ancestors, as far as they are visible.
func (r *Records) Lineage(account string) []*Association {
	var line []*Association
	for a := r.FindAccount(account); a != nil && !slices.Contains(line, a); a = r.FindAccount(a.Parent) {
		line = append(line, a)
	}
	return line
}

// OfJob returns the association that a job is charged to, or nil.
func (r *Records) OfJob(user, account, partition string) *Association {
	return cmp.Or(r.find(account, user, partition), r.find(account, user, ""))
}

// QOSOf returns the QOS that a user's jobs may be in, where that is known.
func (r *Records) QOSOf(user, account, partition string) []string {
	if a := r.OfJob(user, account, partition); a != nil {
		return a.QOS
	}
	return nil
}

// Family returns the accounts and all those below them.
func (r *Records) Family(accounts ...string) []string {
	children := r.children
	if children == nil {
		children = r.childrenByParent()
	}
	family, seen := slices.Clone(accounts), map[string]bool{}
	for i := 0; i < len(family); i++ {
		if parent := family[i]; !seen[parent] {
			family, seen[parent] = append(family, children[parent]...), true
		}
	}
	slices.Sort(family)
	return slices.Compact(family)
}

// MemberFigures allows for a member that Slurm has not tracked yet, and that has therefore used nothing.
func (q *QOS) MemberFigures(tracked map[string]Figures, member, suffix string) Figures {
	if figures, found := tracked[member]; found {
		return figures
	}
	figures := Figures{}
	for key, figure := range q.PerMember {
		if strings.HasSuffix(string(key.Kind), suffix) {
			figures[key] = Figure{figure.Limit, units.KnownIf[Amount](0, member != "")}
		}
	}
	return figures
}
