package web

import "github.com/sfit-hpc/sfit/internal/output/page"

// pageRoutes and apiRoutes are every route but /healthz. The tests of access walk them both.
func pageRoutes() map[string]func(*request) (*page.Page, error) {
	return map[string]func(*request) (*page.Page, error){
		"/{$}":                overviewPage,
		"/accounts":           accountsPage,
		"/accounts/{account}": overviewPage,
		"/users":              usersPage,
		"/users/{user}":       overviewPage,
		"/workload":           workloadPage,
		"/jobs":               jobsPage,
		"/jobs/{id}":          jobPage,
		"/waste":              wastePage,
		"/waits":              waitsPage,
		"/quotas":             quotasPage,
		"/search":             searchPage,
	}
}

func apiRoutes() map[string]func(*request) (document, error) {
	return map[string]func(*request) (document, error){
		"/api/jobs":          jobsDocument,
		"/api/jobs/{id}":     jobDocument,
		"/api/advise":        adviceDocument,
		"/api/quota":         quotaDocument,
		"/api/wait":          waitDocument,
		"/api/report/{name}": reportDocument,
		"/api/status":        statusDocument,
	}
}
