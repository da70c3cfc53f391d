package platform

import (
	"cmp"

	"wheelhouse/cmd/wheelhouse/internal/cli"
	"wheelhouse/cmd/wheelhouse/internal/term"
)

// previousToken keeps the token of a saved context that `up` replaces, which may be the only copy.
const previousToken = "previous-context.token"

// SaveContext makes a hub that has started the saved context. A token that this replaces is kept in the data folder.
// The platform works without a saved context, so a failure is only printed as a warning.
func SaveContext(app *cli.App, r Running) {
	next := r.Operator
	saved, _ := cli.LoadContext(app.IO.Getenv) // A broken one is simply replaced.
	var err error
	if saved.Token == next.Token && saved.TokenFile == next.TokenFile {
		next.Org = saved.Org
		next.CAFile = cmp.Or(next.CAFile, saved.CAFile)
	} else {
		if saved.Token != "" {
			saved.TokenFile = folder(r.Data).path(previousToken)
			err = folder(r.Data).write(previousToken, saved.Token)
		}
		if err == nil && saved.TokenFile != "" {
			app.Err.Printf("%v this replaces the saved context; to go back: %s context set --server %s --token-file %s",
				term.Warn("note:"), Program(), term.Quote(saved.Server), term.Quote(saved.TokenFile))
		}
	}
	if err == nil {
		err = cli.SaveContext(app.IO.Getenv, next)
	}
	if err != nil {
		app.Err.Printf("%v %v; give other commands --server and --token", term.Warn("warning:"), err)
	}
}
