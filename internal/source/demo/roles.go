package demo

func init() {
	programs["sacctmgr show users"] = printing(
		"ana|None|\nbruno|None|bio\ngoran|None|astro,matter,physics\nroot|Administrator|\n")
}
