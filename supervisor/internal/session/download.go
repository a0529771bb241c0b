package session

import (
	"context"
	"path/filepath"
	"slices"
	"time"

	"github.com/tabrein/tabrein/internal/fault"
	"github.com/tabrein/tabrein/internal/protocol"
	"github.com/tabrein/tabrein/supervisor/internal/guard/gate"
)

// Download is a file that a page began to save.
type Download = gate.Download

// Downloads waits up to wait for the download id to end, and returns it alone. Without an id it
// waits until there is one and none is in progress, and returns all, with the count of those refused.
func (s *Session) Downloads(ctx context.Context, id string, wait time.Duration) (list []Download, refused int, err error) {
	timeout := time.After(wait)
	for expired := wait <= 0; ; {
		var changed <-chan struct{}
		list, refused, changed = s.conn.Downloads()
		if id != "" {
			if list = slices.DeleteFunc(list, func(d Download) bool { return d.ID != id }); len(list) == 0 {
				return nil, 0, fault.Errorf(fault.NotFound, "The session has no download %.40q.", id).WithHint("Leave out download_id to list them.")
			}
		}
		if expired || len(list) > 0 && !slices.ContainsFunc(list, func(d Download) bool { return d.State == gate.InProgress }) {
			return list, refused, nil
		}
		select {
		case <-changed:
		case <-timeout:
			expired = true
		case <-ctx.Done():
			return nil, 0, fault.CallCancelled()
		case <-s.conn.Done():
			return nil, 0, s.lose()
		}
	}
}

func describeDownload(conn *gate.WorkerConn, e *protocol.Event) {
	list, _, _ := conn.Downloads()
	if i := slices.IndexFunc(list, func(d Download) bool { return d.ID == e.DownloadID }); i >= 0 {
		e.State, e.Text, e.Path, e.Cause, e.Count = list[i].State, list[i].Name, list[i].Path, list[i].Cause, 0
		if e.Path != "" {
			e.Text = filepath.Base(e.Path)
		}
	}
}

func runningDownloads(conn *gate.WorkerConn) (names []string, bytes int64) {
	list, _, _ := conn.Downloads()
	for _, d := range list {
		if d.State == gate.InProgress {
			names, bytes = append(names, d.Name), bytes+d.Bytes
		}
	}
	return names, bytes
}
