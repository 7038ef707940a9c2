package demo

import (
	"cmp"
	"maps"
	"slices"
	"strings"
)

func init() { programs["sacctmgr show associations"] = (*Cluster).associations }

func (*Cluster) associations(call call, out *strings.Builder) error {
	row := func(cells map[string]string) {
		var line []string
		for column := range strings.SplitSeq(wordValue(call, "format"), ",") {
			line = append(line, cells[column])
		}
		out.WriteString(strings.Join(line, "|") + "\n")
	}
	users := strings.Split(wordValue(call, "users"), ",")
	for _, account := range slices.Sorted(maps.Keys(parentOf)) {
		qos := "normal"
		if account == "bio" {
			qos = "grant,normal"
		}
		if users[0] == "" {
			quota := "cpu=" + cmp.Or(groupLimits[account].cpuMinutes, "N")
			row(map[string]string{"Account": account, "ParentName": parentOf[account], "QOS": qos, "GrpTRESMins": quota})
		}
		for _, user := range slices.Sorted(maps.Keys(accountOf)) {
			if accountOf[user] == account && (users[0] == "" || slices.Contains(users, user)) {
				row(map[string]string{"Account": account, "User": user, "QOS": qos})
			}
		}
	}
	return nil
}

func init() {
	programs["sacctmgr show users"] = printing(
		"ana|None|\nbruno|None|bio\ngoran|None|astro,matter,physics\nroot|Administrator|\n")
}
