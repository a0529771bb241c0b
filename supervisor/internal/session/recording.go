package session

import (
	"encoding/json"
	"slices"

	"github.com/tabrein/tabrein/internal/protocol"
	"github.com/tabrein/tabrein/policy"
	"github.com/tabrein/tabrein/supervisor/internal/recorder"
)

// Recorder is for a tool to record what it has done. Act and Navigate record their own steps.
func (s *Session) Recorder() *recorder.Recorder { return &s.record }

// Export writes what the session has done as a scenario.
func (s *Session) Export(name string) (recorder.Scenario, error) {
	return s.record.Export(name, s.beginning(), s.pool.vault)
}

func (s *Session) beginning() recorder.Start {
	o := s.options
	start := recorder.Start{URL: o.url, Viewport: o.emulation.Viewport, Device: o.device, ColorScheme: o.emulation.ColorScheme}
	if o.dialogs != "ask" {
		start.Dialogs = o.dialogs
	}
	if !o.policy.Allowed.IsAny() {
		start.AllowedOrigins = append([]string{}, o.policy.Allowed.Strings()...)
	}
	switch {
	case o.storageState != "":
		start.Inherited = "a storage state"
	case o.browser.KeepsProfile():
		start.Inherited = "a profile"
	case o.browser.SharesUsersContext():
		start.Inherited = "an attached browser's state"
	}
	return start
}

// Recording returns what the session has done so far, or nil if there is no such session. It
// takes no turn, so it may be called while one of the session's calls is running.
func (p *Pool) Recording(name string) json.RawMessage {
	s, err := p.peek(name)
	if err != nil {
		return nil
	}
	return s.record.Save(s.beginning(), p.vault)
}

// RestoreRecording replaces the session's recording with one that Recording returned.
func (p *Pool) RestoreRecording(name string, raw json.RawMessage) error {
	s, err := p.peek(name)
	if err != nil {
		return err
	}
	return s.record.Restore(raw)
}

// recordSteps records those of a batch's first steps that have not been. A trace that is missing
// names no element.
func (s *Session) recordSteps(run *running, results []protocol.Step, traces []protocol.Trace, isEnd bool) {
	s.mu.Lock()
	defer s.mu.Unlock()
	for ; run.recorded < len(results); run.recorded++ {
		i := run.recorded
		o := recorder.Outcome{Action: run.replays[i], Result: results[i], Source: run.sources[i], TimeoutMS: int(s.Timeout().Milliseconds())}
		if i < len(traces) {
			o.Trace = traces[i]
		}
		o.Trace.Acted = o.Trace.Acted || o.Result.Status == protocol.StatusDone
		o.IsLast = isEnd && o.Result.Status != protocol.StatusSkipped && (i+1 == len(results) || results[i+1].Status == protocol.StatusSkipped)
		o.Origins = s.originsToDeclare(o.Trace.URLs)
		s.record.Action(o)
	}
}

// originsToDeclare returns nil where a credential without origins may go anyway.
func (s *Session) originsToDeclare(urls []string) (origins []string) {
	isDefault := s.options.policy.Allowed.IsAny()
	for _, url := range urls[:min(len(urls), 2)] {
		if origin, ok := policy.OriginOf(url); ok && s.options.policy.MayOpen(url).Allow {
			origins, isDefault = append(origins, origin.String()), isDefault && origin.IsLoopback()
		}
	}
	if isDefault {
		return nil
	}
	return origins
}

// forReplay returns a prepared step as a scenario has it: with the checked address, and the
// caller's files in place of their staged copies.
func (s *Session) forReplay(given, prepared protocol.Action) protocol.Action {
	given.URL, given.Files = prepared.URL, slices.Clone(given.Files)
	for i, file := range given.Files {
		given.Files[i] = s.pool.locate(file)
	}
	return given
}
