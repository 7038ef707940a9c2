package config

import (
	"encoding/csv"
	"errors"
	"fmt"
	"io"
	"slices"
	"strconv"
	"strings"

	"github.com/sfit-hpc/sfit/internal/model/limits"
)

// parseBudgets reads a spreadsheet's CSV, whose columns are a budget's settings. Other columns are the site's own.
func parseBudgets(text string) ([]limits.Allowance, error) {
	reader := csv.NewReader(strings.NewReader(text))
	// Spreadsheets write semicolons where the comma is the decimal sign.
	if first, _, _ := strings.Cut(text, "\n"); strings.Count(first, ";") > strings.Count(first, ",") {
		reader.Comma = ';'
	}
	header, err := reader.Read()
	for i, name := range header {
		header[i] = strings.TrimSuffix(strings.ToLower(strings.TrimSpace(name)), "s")
	}
	for _, needed := range []string{"account", "hour", "start"} {
		if err != nil || !slices.Contains(header, needed) {
			return nil, errors.New("its first line must name the columns, such as accounts,hours,start,end")
		}
	}
	var allowances []limits.Allowance
	for {
		cells, err := reader.Read()
		if errors.Is(err, io.EOF) {
			return allowances, nil
		} else if err != nil {
			return nil, fmt.Errorf("%w: save it again as CSV", err)
		}
		if strings.TrimSpace(strings.Join(cells, "")) == "" {
			continue
		}
		allowance, err := allowanceOf(header, cells)
		if err != nil {
			line, _ := reader.FieldPos(0)
			return nil, fmt.Errorf("line %d: %w", line, err)
		}
		allowances = append(allowances, allowance)
	}
}

func allowanceOf(header, cells []string) (limits.Allowance, error) {
	cell := func(name string) string {
		if at := slices.Index(header, strings.TrimSuffix(name, "s")); at >= 0 {
			return strings.TrimSpace(cells[at])
		}
		return ""
	}
	list := func(name string) []string {
		return strings.FieldsFunc(cell(name), func(r rune) bool { return strings.ContainsRune(" ,;\n", r) })
	}
	b := Budget{
		Name: cell("name"), Accounts: list("accounts"), Partitions: list("partitions"), QOS: list("qos"),
		Resource: cell("resource"), Leaders: list("leaders"),
	}
	// 150.000 is a hundred and fifty in some countries, and a thousand times that in others.
	_, decimals, _ := strings.Cut(cell("hours"), ".")
	var err error
	if b.Hours, err = strconv.ParseFloat(cell("hours"), 64); err != nil || len(decimals) == len("000") {
		return limits.Allowance{}, fmt.Errorf("%q is not a number of hours: write it like 150000", cell("hours"))
	}
	if err = b.Start.UnmarshalTOML(cell("start")); err == nil && cell("end") != "" {
		err = b.End.UnmarshalTOML(cell("end"))
	}
	if err != nil {
		return limits.Allowance{}, err
	}
	return b.allowance()
}
