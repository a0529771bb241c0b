package report

import (
	"fmt"
	"io"
	"os"
	"slices"
	"strings"

	"github.com/go-json-experiment/json"

	"github.com/tabrein/tabrein/internal/fault"
	"github.com/tabrein/tabrein/internal/userfile"
)

const (
	// MaxShards bounds the N of a shard.
	MaxShards      = 1000
	maxReportBytes = 256 << 20
)

func invalid(format string, args ...any) *fault.Error {
	return fault.Errorf(fault.InvalidArgument, format, args...)
}

// Read reads a JSON report, and counts its totals anew. Its pictures go to pictures, unless that is nil.
func Read(path string, pictures *Pictures) (*Report, error) {
	data, err := readText(path)
	if err != nil {
		return nil, err
	}
	malformed := invalid("%s is not a whole JSON report of tabrein test.", path).WithHint("Write each shard's with --report FILE.json.")
	var head struct {
		Version int `json:"version"`
	}
	if json.Unmarshal(data, &head) == nil && head.Version > Version {
		return nil, invalid("%s is a report of version %d, and this Tabrein reads version %d.", path, head.Version, Version).
			WithHint("Merge with the Tabrein that ran the shards.")
	}
	var r illustrated
	if json.Unmarshal(data, &r) != nil || !r.wellFormed() {
		return nil, malformed
	}
	if r.Count(); pictures != nil {
		r.unpack(pictures)
	}
	return new(r.Report), nil
}

func readText(path string) (data []byte, err error) {
	file, err := os.Open(path)
	if err == nil {
		defer file.Close()
		// A shell's redirection may have added a byte-order mark, or made it UTF-16.
		data, err = io.ReadAll(io.LimitReader(userfile.TextReader(file), maxReportBytes+1))
	}
	if err != nil {
		return nil, invalid("%s cannot be read: %v.", path, userfile.Cause(err)).WithHint("Name each shard's JSON report.")
	}
	if len(data) > maxReportBytes {
		return nil, fault.Errorf(fault.LimitExceeded, "%s is larger than %d MiB.", path, maxReportBytes>>20).WithHint("Use more shards.")
	}
	return data, nil
}

func (r *Report) wellFormed() bool {
	if s := r.Shard; s != nil && (s.Index < 1 || s.Index > s.Total || s.Total > MaxShards) {
		return false
	}
	return r.Version == Version && r.Suite.ID != "" && r.Scenarios != nil &&
		!slices.ContainsFunc(r.Scenarios, func(s Scenario) bool { return s.Status != Passed && s.Status != Failed })
}

// shard takes a report of a whole suite for the only shard.
func (r *Report) shard() Shard {
	if r.Shard == nil {
		return Shard{1, 1}
	}
	return *r.Shard
}

// Merge joins the reports at paths, which must be exactly the shards of one suite. The duration is the
// longest shard's.
func Merge(paths []string, pictures *Pictures) (*Report, error) {
	merged := &Report{Version: Version}
	var seen []string // paths, by shard
	for i, path := range paths {
		r, err := Read(path, pictures)
		if err != nil {
			return nil, err
		}
		shard := r.shard()
		if i == 0 {
			merged.Suite, merged.StartedAt, seen = r.Suite, r.StartedAt, make([]string, shard.Total)
		}
		switch {
		case r.Suite != merged.Suite:
			return nil, invalid("%s is from another suite than %s.", path, paths[0]).
				WithHint("Run every shard on the same scenario files, with the same --repeat.")
		case shard.Total != len(seen):
			return nil, invalid("%s is from a split into %d, and %s from one into %d.", path, shard.Total, paths[0], len(seen)).
				WithHint("Merge only the shards of one run.")
		case seen[shard.Index-1] != "":
			return nil, invalid("Shard %d/%d is given twice: %s and %s.", shard.Index, shard.Total, seen[shard.Index-1], path).
				WithHint("Leave one out.")
		}
		seen[shard.Index-1] = path
		merged.Scenarios = append(merged.Scenarios, r.Scenarios...)
		merged.StartedAt, merged.DurationMS = min(merged.StartedAt, r.StartedAt), max(merged.DurationMS, r.DurationMS)
		merged.Interrupted = merged.Interrupted || r.Interrupted
	}
	var missing []string
	for i, path := range seen {
		if path == "" {
			missing = append(missing, fmt.Sprintf("%d/%d", i+1, len(seen)))
		}
	}
	if len(missing) > 0 {
		return nil, invalid("The report of shard %s is missing.", strings.Join(missing, ", ")).WithHint("Run that again, or name its report too.")
	}
	if len(merged.Scenarios) != merged.Suite.Total {
		return nil, invalid("The reports hold %d scenarios, but their suite has %d.", len(merged.Scenarios), merged.Suite.Total).
			WithHint("Merge the reports as tabrein test wrote them.")
	}
	slices.SortStableFunc(merged.Scenarios, func(a, b Scenario) int { return a.Position - b.Position })
	merged.Count()
	return merged, nil
}
