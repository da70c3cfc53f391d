package redact

import (
	"maps"
	"slices"

	v1 "wheelhouse/gen/wheelhouse/v1"
)

// ForAssignment returns a redactor for all the secrets in an assignment.
func ForAssignment(assignment *v1.Assignment) *Redactor {
	return New(SecretsOf(assignment)...)
}

// SecretsOf returns the values of all the secrets in an assignment, its token included.
func SecretsOf(assignment *v1.Assignment) []string {
	values := []string{assignment.GetToken()}
	for _, secrets := range []map[string]string{assignment.GetSecrets(), assignment.GetPodSecrets(), assignment.GetKeys()} {
		values = slices.AppendSeq(values, maps.Values(secrets))
	}
	return values
}
