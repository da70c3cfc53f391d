package demo

import (
	"bytes"
	"context"
	"crypto/hmac"
	"crypto/sha256"
	"encoding/hex"
	"fmt"
	"io"
	"net/http"
	"os"
	"os/exec"
	"path/filepath"
	"strings"

	"wheelhouse/cmd/wheelhouse/internal/cli"
	"wheelhouse/cmd/wheelhouse/internal/term"
	v1 "wheelhouse/gen/wheelhouse/v1"
	"wheelhouse/internal/wire/client"
)

const indent = "   "

// runner runs commands against the demo's platform, and prints each with its output.
type runner struct {
	app           *cli.App
	dir           string
	server, token string
	webhookSecret string
	hub           *client.Client
}

func (r *runner) printLines(lines ...string) {
	for _, line := range lines {
		r.app.Out.Printf(indent+"%s", line)
	}
}

func (r *runner) prompt(command string) {
	r.app.Out.Blank()
	r.app.Out.Printf(indent+"%v %v", term.Faint("$"), term.Accent(command))
}

// wheelhouse shows a command and runs it. It is an error if the exit code is not the one that the step expects.
func (r *runner) wheelhouse(ctx context.Context, wantCode int, stdin string, args ...string) error {
	words := []string{"wheelhouse"}
	for _, arg := range args {
		words = append(words, term.Quote(strings.TrimPrefix(arg, r.dir+"/")))
	}
	command := strings.Join(words, " ")
	if stdin != "" {
		command = "printf %s " + term.Quote(stdin) + " | " + command
	}
	r.prompt(command)
	out := indented(r.app.IO.Out)
	code := r.app.RunAnother(ctx, args, cli.IO{In: strings.NewReader(stdin), Out: out, Err: out, Getenv: r.getenv})
	if code != wantCode && ctx.Err() == nil {
		return fmt.Errorf("the demo went wrong: `%s` exited with %d, not %d", command, code, wantCode)
	}
	return ctx.Err()
}

// getenv keeps the user's own hub, org and saved context out of the demo's commands.
func (r *runner) getenv(name string) string {
	switch name {
	case "WHEELHOUSE_SERVER":
		return r.server
	case "WHEELHOUSE_TOKEN":
		return r.token
	case "WHEELHOUSE_ORG":
		return ""
	case "XDG_CONFIG_HOME":
		return r.dir
	}
	return r.app.IO.Getenv(name)
}

// git runs in the demo's repository, free of the user's settings and hooks.
func (r *runner) git(ctx context.Context, args ...string) (string, error) {
	cmd := exec.CommandContext(ctx, "git", append([]string{"-c", "user.name=Wheelhouse demo", "-c", "user.email=demo@wheelhouse.invalid"}, args...)...)
	cmd.Dir = filepath.Join(r.dir, "harbour")
	cmd.Env = []string{"PATH=" + os.Getenv("PATH"), "HOME=" + r.dir, "GIT_CONFIG_NOSYSTEM=1"}
	output, err := cmd.CombinedOutput()
	if err != nil {
		return "", fmt.Errorf("git %s: %w\n%s", args[0], err, output)
	}
	return string(output), nil
}

func (r *runner) showGit(ctx context.Context, args ...string) error {
	r.prompt("git " + strings.Join(args, " "))
	output, err := r.git(ctx, args...)
	r.app.Out.Block(indent, output)
	return err
}

// postWebhook posts the issue as GitHub would.
func (r *runner) postWebhook(ctx context.Context) error {
	const path = "/hooks/harbour/issues"
	payload, err := files.ReadFile("files/issue.json")
	if err != nil {
		return err
	}
	request, err := http.NewRequestWithContext(ctx, http.MethodPost, r.server+path, bytes.NewReader(payload))
	if err != nil {
		return err
	}
	mac := hmac.New(sha256.New, []byte(r.webhookSecret))
	mac.Write(payload)
	request.Header.Set("Content-Type", "application/json")
	request.Header.Set("X-GitHub-Event", "issues")
	request.Header.Set("X-GitHub-Delivery", "3f0c9a52-7b1e-4d68-a0c4-5e2d8b6f1a07")
	request.Header.Set("X-Hub-Signature-256", "sha256="+hex.EncodeToString(mac.Sum(nil)))
	reply, err := http.DefaultClient.Do(request)
	if err != nil {
		return err
	}
	defer reply.Body.Close()
	if reply.StatusCode >= http.StatusMultipleChoices {
		body, _ := io.ReadAll(reply.Body)
		return fmt.Errorf("the demo went wrong: the hub answered the webhook with %s: %s", reply.Status, body)
	}
	r.app.Out.Printf(indent+"%v  %v", term.Accent("POST "+path), term.Good(reply.Status))
	return nil
}

// issueTask returns the task of the issue, which must have made one and no more.
func (r *runner) issueTask(ctx context.Context) (*v1.Task, error) {
	list, err := r.hub.Tasks.ListTasks(ctx, &v1.ListTasksRequest{})
	if err != nil {
		return nil, err
	}
	if count := len(easyLists) + 1; len(list.GetTasks()) != count {
		return nil, fmt.Errorf("the demo went wrong: there are %d tasks, not %d", len(list.GetTasks()), count)
	}
	return list.GetTasks()[0], nil
}
