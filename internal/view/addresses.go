package view

import (
	"net/url"

	"github.com/sfit-hpc/sfit/internal/model/job"
	"github.com/sfit-hpc/sfit/internal/output/doc"
)

// pageOf returns the address of a job, a user or an account, and none for an empty name.
func pageOf(kind, name string) doc.Address {
	if name == "" {
		return ""
	}
	return doc.Address(kind + "/" + url.PathEscape(name))
}

func jobPage(id job.ID) doc.Address {
	if id.Kind == job.Remainder {
		id = job.ID{Number: id.Number}
	}
	return pageOf("jobs", id.String())
}

func workloadPage(user, name string) doc.Address {
	if user == "" || name == "" {
		return ""
	}
	return doc.Address("workload?" + url.Values{"user": {user}, "workload": {name}}.Encode())
}

func link(text string, to doc.Address) []doc.Link { return []doc.Link{{Text: text, To: to}} }
