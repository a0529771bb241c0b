package history

import (
	"bufio"
	"bytes"
	"encoding/json"
	"errors"
	"io/fs"
	"maps"
	"os"
	"path/filepath"
	"slices"
	"time"

	"github.com/tabrein/tabrein/artifacts"
	"github.com/tabrein/tabrein/internal/fault"
	"github.com/tabrein/tabrein/supervisor/internal/guard/release"
)

const (
	version = 1
	// summaryEvery is after how many bytes the summary is stored again, so that a log which has dropped its start still has one.
	summaryEvery = artifacts.MaxLogBytes / 16
)

// record is a line of the file. A step takes the place of an earlier one with its number, and a summary that of the last.
type record struct {
	Version int      `json:"version"`
	Summary *Session `json:"summary,omitempty"`
	Steps   []Step   `json:"steps,omitempty"`
}

// file writes each record with one call of the system, so that all but the last survive any end of the process.
type file struct {
	folder *artifacts.Folder
	filter release.Filter
	// stored is the summary that was last written, and sinceSummary the bytes after it.
	stored       Session
	sinceSummary int
}

func (f *file) add(summary Session, steps []Step) {
	r := record{Version: version, Steps: steps}
	if summary.State != f.stored.State || summary.Goal != f.stored.Goal || f.sinceSummary >= summaryEvery {
		r.Summary, f.stored, f.sinceSummary = &summary, summary, 0
	}
	line, _ := json.Marshal(r)
	f.sinceSummary += len(line)
	// The audit log shares the folder, and warns when that cannot be written.
	if f.folder.Append(artifacts.HistoryFile, f.filter.Stored(line).Bytes()) != nil {
		f.sinceSummary = summaryEvery
	}
}

// replace changes a goal that has been stored.
func (f *file) replace(goal, by string) {
	member := func(text string) []byte {
		quoted, _ := json.Marshal(text)
		return append([]byte(`"goal":`), quoted...)
	}
	_ = f.folder.ReplaceInLog(artifacts.HistoryFile, member(goal), member(by))
}

// Read returns the history in a session's folder. Its error is fs.ErrNotExist if there is none.
func Read(folder artifacts.Session) (Session, error) {
	s := Session{Name: folder.Label, Started: folder.Started, State: Open}
	steps, found := map[int]Step{}, false
	for _, name := range []string{artifacts.HistoryFile + ".1", artifacts.HistoryFile} {
		err := readRecords(filepath.Join(folder.Path, name), func(r record) {
			if found = true; r.Summary != nil {
				s = *r.Summary
			}
			for _, step := range r.Steps {
				steps[step.N] = step
			}
		})
		if err != nil && !errors.Is(err, fs.ErrNotExist) {
			return Session{}, fault.AsError(err, fault.ActionFailed)
		}
	}
	if !found {
		return Session{}, fs.ErrNotExist
	}
	if s.ID, s.Steps = folder.ID, slices.SortedFunc(maps.Values(steps), byNumber); s.State == Open && !folder.InUse() {
		s.State = Killed
	}
	s.sumUp()
	return s, nil
}

// sumUp brings the summary up to the steps that were stored after it.
func (s *Session) sumUp() {
	failed := 0
	for i := range s.Steps {
		step := &s.Steps[i]
		if step.isUnfinished() && s.State != Open {
			step.Outcome = Unknown
		}
		if step.Error != nil {
			failed++
		}
		if ended := step.Time.Add(time.Duration(step.MS) * time.Millisecond); ended.After(s.Updated) {
			s.Updated = ended
		}
		if s.Count = max(s.Count, step.N); step.URL != "" {
			s.URL = step.URL
		}
	}
	s.Failed = max(s.Failed, failed)
}

// readRecords passes over a line that is damaged, as the last may be after a crash.
func readRecords(path string, use func(record)) error {
	file, err := os.Open(path)
	if err != nil {
		return err
	}
	defer file.Close()
	lines := bufio.NewScanner(file)
	lines.Buffer(nil, artifacts.MaxLogBytes)
	for lines.Scan() {
		var r record
		switch err := json.Unmarshal(bytes.TrimPrefix(lines.Bytes(), []byte("\uFEFF")), &r); {
		case r.Version > version:
			return fault.Errorf(fault.InvalidArgument, "The history %s has version %d, and this Tabrein reads up to %d.", path, r.Version, version).
				WithHint("Update Tabrein.")
		case err == nil && r.Version > 0:
			use(r)
		}
	}
	return lines.Err()
}
