package org

import (
	"slices"

	v1 "wheelhouse/gen/wheelhouse/v1"
	"wheelhouse/internal/domain/chart"
)

// Keys names the secrets that the worker service uses for an activation, and that no command may see.
// Each argument may be nil.
func Keys(pod *v1.Pod, worker *v1.Worker, model *v1.Model) []string {
	keys := []string{pod.GetCredential(), model.GetSecret()}
	for _, server := range chart.ServersOf(worker) {
		keys = append(keys, server.Secret)
	}
	return slices.DeleteFunc(keys, func(name string) bool { return name == "" })
}

func podSecrets(pod *v1.Pod) []string {
	return append(inOrder(pod.GetSecrets()), Keys(pod, nil, nil)...)
}

func (s *State) workerSecrets(w *v1.Worker) []string {
	return append(inOrder(w.Secrets), Keys(nil, w, s.modelOf(w))...)
}

func (s *State) secretWait(user string, secrets []string) *wait {
	for _, secret := range secrets {
		if s.Secrets[secret] == nil {
			return waitFor("%s needs the secret %s; run `wheelhouse secret set %[2]s`", user, secret)
		}
	}
	return nil
}
