package cli

import (
	"cmp"
	"context"
	"fmt"

	"github.com/spf13/cobra"

	"wheelhouse/cmd/wheelhouse/internal/term"
	v1 "wheelhouse/gen/wheelhouse/v1"
	"wheelhouse/internal/domain/lessons"
	"wheelhouse/internal/domain/sentinel"
	"wheelhouse/internal/support/phrase"
)

func (a *App) sentinels() *cobra.Command {
	show := a.sentinelVerb(help{use: "show", short: "Show who succeeds at what, at what cost, and the lessons"}, a.printSentinel)
	export := a.sentinelVerb(help{
		use: "export", short: "Write a pod's SENTINEL.md", example: "wheelhouse sentinel export --pod backend > SENTINEL.md",
	}, func(s *v1.GetSentinelResponse) {
		a.Out.Raw([]byte(lessons.Render(lessons.Sentinel{
			Pod: s.GetPod(), Stats: sentinel.StatsFromProto(s.GetStats()), Lessons: sentinel.LessonsFromProto(s.GetLessons()),
		})))
	})
	return noun("sentinel", "See and edit what a pod has learned", show, a.sentinelAdd(), a.sentinelForget(), export, a.sentinelImport())
}

func (a *App) sentinelVerb(h help, forPeople func(*v1.GetSentinelResponse)) *cobra.Command {
	var pod string
	cmd := a.verb(h, func(ctx context.Context, _ []string) error {
		res, err := a.hub.Sentinels.GetSentinel(ctx, &v1.GetSentinelRequest{Org: a.org(), Pod: pod})
		if err == nil {
			a.Show(res, func() { forPeople(res) })
		}
		return err
	})
	podFlag(cmd, &pod)
	return cmd
}

func (a *App) printSentinel(s *v1.GetSentinelResponse) {
	a.Out.Printf("%v  %v", term.Bold(s.GetPod()), term.Faint(fmt.Sprintf("target %.4g%%, %s", 100*s.GetTarget(), phrase.Count(s.GetTasks(), "checked task"))))
	if len(s.GetStats()) > 0 {
		a.Out.Blank()
	}
	listing[*v1.Stat]{"WORKER,DOMAIN,ATTEMPTS,PASSES,CONFIDENCE,MEAN COST", func(stat *v1.Stat) term.Row {
		return term.Row{stat.GetWorker(), stat.GetDomain(), stat.GetAttempts(), stat.GetPasses(), percent(stat.GetConfidence()), estimate(stat.MeanCostNanos)}
	}, "No checked task has ended yet, so the router goes by tier and price."}.print(a, s.GetStats())
	a.printLessons(s.GetLessons())
}

func (a *App) printLessons(book []*v1.Lesson) {
	for i, lesson := range book {
		if i == 0 {
			a.heading("Lessons")
		}
		a.Out.Hanging(term.Accent(lesson.GetId()+"  "), lesson.GetText()+"\n("+
			phrase.Join(", ", lesson.GetDomain(), "from a "+lesson.GetSource(), "learned "+phrase.Count(lesson.GetCount(), "time"), ago(lesson.GetConfirmTime()))+")")
	}
}

func (a *App) sentinelAdd() *cobra.Command {
	req := &v1.AddLessonRequest{}
	cmd := a.verb(help{
		use: "add TEXT", short: "Add a lesson, which goes to the workers of related tasks", long: dashHelp,
		example: `wheelhouse sentinel add --pod backend "Run make generate after changing a .proto file."`,
	}, func(ctx context.Context, args []string) (err error) {
		req.Org = a.org()
		if req.Text, err = a.text(ctx, args[0]); err != nil {
			return err
		}
		res, err := a.hub.Sentinels.AddLesson(ctx, req)
		if err == nil {
			a.confirm(res.GetLesson(), "%s lesson %v.", cmp.Or(phrase.If(res.GetMerged(), "Merged it into"), "Added"), term.Bold(res.GetLesson().GetId()))
		}
		return err
	})
	podFlag(cmd, &req.Pod)
	cmd.Flags().StringVar(&req.Domain, "domain", "", "the `DOMAIN` that it applies to (default any)")
	return cmd
}

func (a *App) sentinelForget() *cobra.Command {
	var pod string
	cmd := a.verb(help{use: "forget ID", short: "Remove a lesson"}, func(ctx context.Context, args []string) error {
		res, err := a.hub.Sentinels.ForgetLesson(ctx, &v1.ForgetLessonRequest{Org: a.org(), Pod: pod, Id: args[0]})
		if err == nil {
			a.confirm(res, "Forgot lesson %v.", term.Bold(args[0]))
		}
		return err
	})
	podFlag(cmd, &pod)
	return cmd
}

func (a *App) sentinelImport() *cobra.Command {
	var pod, from string
	var heirs map[string]string
	cmd := a.verb(help{
		use: "import [FILE]", short: "Add a SENTINEL.md, or another pod's knowledge, to a pod",
		long: "FILE may be - for standard input. The pod keeps the records that it has, so a repeat changes nothing.\n" +
			"A record counts for the worker of its name; --as gives it to another.",
		example: "wheelhouse sentinel import --pod backend SENTINEL.md\nwheelhouse sentinel import --pod web --from backend --as backend-small=web-small",
	}, func(ctx context.Context, args []string) error {
		req, err := a.knowledge(ctx, optional(args, 0), from)
		if err != nil {
			return err
		}
		used := map[string]bool{}
		for _, stat := range req.Stats {
			used[stat.Worker], stat.Worker = true, cmp.Or(heirs[stat.Worker], stat.Worker)
		}
		for worker := range heirs {
			if !used[worker] {
				return fmt.Errorf("--as names %q, of whom there is no record; write OLD=NEW", worker)
			}
		}
		req.Org, req.Pod = a.org(), pod
		res, err := a.hub.Sentinels.ImportSentinel(ctx, req)
		if err == nil {
			a.confirm(res, "Imported %d of %s and %d of %s; any others were known.",
				res.GetStats(), phrase.Count(len(req.Stats), "record"), res.GetLessons(), phrase.Count(len(req.Lessons), "lesson"))
		}
		return err
	})
	podFlag(cmd, &pod)
	cmd.Flags().StringVar(&from, "from", "", "take what this `POD` has learned")
	cmd.Flags().StringToStringVar(&heirs, "as", nil, "give one worker's records to another, as `OLD=NEW`")
	return cmd
}

// knowledge reads a file or another pod.
func (a *App) knowledge(ctx context.Context, file, pod string) (*v1.ImportSentinelRequest, error) {
	if (file == "") == (pod == "") {
		return nil, Usagef("give either a FILE or --from POD")
	}
	if pod != "" {
		res, err := a.hub.Sentinels.GetSentinel(ctx, &v1.GetSentinelRequest{Org: a.org(), Pod: pod})
		return &v1.ImportSentinelRequest{Stats: res.GetStats(), Lessons: res.GetLessons()}, err
	}
	data, err := interruptibly(ctx, func() ([]byte, error) {
		if file == "-" {
			return readAll(a.IO.In, "standard input")
		}
		return readFile(file)
	})
	if err != nil {
		return nil, err
	}
	read, err := lessons.Parse(data)
	if err != nil {
		return nil, fmt.Errorf("%s: %w", file, err)
	}
	return &v1.ImportSentinelRequest{Stats: sentinel.StatsToProto(read.Stats), Lessons: sentinel.LessonsToProto(read.Lessons)}, nil
}
