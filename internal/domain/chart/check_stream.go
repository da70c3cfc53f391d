package chart

import v1 "wheelhouse/gen/wheelhouse/v1"

// stream is where each transport's own rules are registered.
func (k *checker) stream(at path, stream *v1.Stream) {
	switch {
	case stream.GetGithub() != nil:
		k.github(at.to("github"), stream.GetGithub())
	case stream.GetWebhook() != nil:
		k.webhook(at.to("webhook"), stream.GetWebhook())
	case stream.GetEmail() != nil:
		k.email(at.to("email"), stream.GetEmail())
	case stream.GetCron() != nil:
		k.cron(at.to("cron"), stream.GetCron())
	}
	if stream.Tasks != nil {
		k.taskRule(at.to("tasks"), stream.Tasks, stream.GetGithub())
	}
}
