package store

import (
	"context"
	"errors"

	"wheelhouse/gen/db"
	v1 "wheelhouse/gen/wheelhouse/v1"
	"wheelhouse/internal/domain/org"
)

// Memory returns what a workspace has kept under a name, or nil.
func (t *Tx) Memory(ctx context.Context, workspace, name string) ([]byte, error) {
	content, err := t.queries.GetMemory(ctx, t.orgID, workspace, name)
	if err = translate(err); errors.Is(err, ErrNotFound) {
		return nil, nil
	}
	return content, err
}

// SaveMemory keeps content until the workspace's worker is fired or, if a task is named, until that task ends.
func (t *Tx) SaveMemory(ctx context.Context, workspace, name, task string, content []byte) error {
	return translate(t.queries.SaveMemory(ctx, db.SaveMemoryParams{OrgID: t.orgID, Workspace: workspace, Name: name, Task: task, Content: notNull(content)}))
}

// forgetMemories deletes the memories of fired workers and ended tasks. It is safe in a rebuild, since
// neither a workspace nor an ended task ever comes back.
func (t *Tx) forgetMemories(ctx context.Context, rows *org.Rows) error {
	var ended []string
	for id, task := range rows.Tasks {
		if task.Status == v1.Task_done || task.Status == v1.Task_unverified || task.Status == v1.Task_cancelled {
			ended = append(ended, id)
		}
	}
	if len(ended)+len(rows.Vacated) == 0 {
		return nil
	}
	return t.queries.DeleteMemories(ctx, t.orgID, rows.Vacated, ended)
}
