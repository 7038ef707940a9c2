package config

import (
	"fmt"
	"os"
	"path/filepath"
	"strings"
	"testing"
)

func TestBudgetsOfTwoFilesStayApart(t *testing.T) {
	var settings Settings
	for _, budget := range []string{"name = 'site'\nresource = 'gpu'", "name = 'mine'"} {
		path := filepath.Join(t.TempDir(), "config.toml")
		if err := os.WriteFile(path, []byte("[[quota.budget]]\n"+budget), 0o600); err != nil {
			t.Fatal(err)
		}
		if err := settings.readFile(path, true); err != nil {
			t.Fatal(err)
		}
	}
	if got := settings.Quota.Budgets; len(got) != 2 || got[0].Name != "site" || got[1].Resource != "" {
		t.Errorf("%+v", got)
	}
}

const spreadsheet = "Name;Account;Hours;Start;End;Leaders;Notes\r\n" +
	"atlas;Bio, coral;1500.5;2026-01-01;;pi@example.org;\"two\nlines\"\r\n;;;;;;\r\n"

func TestBudgetsFromASpreadsheet(t *testing.T) {
	got, err := parseBudgets(spreadsheet)
	const want = "[bio coral] 90030 [pi@example.org]"
	if err != nil || len(got) != 1 || fmt.Sprint(got[0].Accounts, got[0].Limit, got[0].Leaders) != want {
		t.Errorf("%+v, %v", got, err)
	}
	const header = "accounts,hours,start\n"
	for text, want := range map[string]string{
		"": "first line", "bio,10,2026-01-01": "first line", header + "bio,10": "line 2",
		header + "bio,150.000,2026-01-01": "like 150000", header + "\nbio,10,1/2/26": "line 3: \"1/2/26\" is not a day",
		header + ",10,2026-01-01": "who spends it", header + "bio,NaN,2026-01-01": "its size",
	} {
		if _, err := parseBudgets(text); err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("%q: got %v, want %q", text, err, want)
		}
	}
}

func FuzzBudgets(f *testing.F) {
	f.Add(spreadsheet)
	f.Fuzz(func(t *testing.T, text string) {
		budgets, err := parseBudgets(text)
		for _, b := range budgets {
			if err != nil || !(b.Limit > 0) || len(b.Accounts) == 0 {
				t.Errorf("%+v, %v", b, err)
			}
		}
	})
}
