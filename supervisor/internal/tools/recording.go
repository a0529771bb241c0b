package tools

import (
	"cmp"
	"context"
	"encoding/json"

	"github.com/tabrein/tabrein/internal/protocol"
	"github.com/tabrein/tabrein/policy"
	"github.com/tabrein/tabrein/supervisor/internal/history"
	"github.com/tabrein/tabrein/supervisor/internal/playwright"
	"github.com/tabrein/tabrein/supervisor/internal/recorder"
	"github.com/tabrein/tabrein/supervisor/internal/session"
	"github.com/tabrein/tabrein/supervisor/internal/session/batch"
)

// companion is what the tools keep for each session.
type companion struct {
	recorder.Recorder
	models
	start    history.Start
	history  *history.Log
	shownURL string // the last snapshot's, when the history last heard of it
}

// companionOf relies on tab_open, which opens every session.
func companionOf(s *session.Session) *companion { return s.Observer().(*companion) }

// Scenario writes what the session has done as a scenario.
func Scenario(s *session.Session, name string) (recorder.Scenario, error) {
	return companionOf(s).Export(cmp.Or(name, s.Name()), startOf(s.Options()), placeOf(s), s.Vault())
}

func placeOf(s *session.Session) recorder.Place {
	return recorder.Place{Folders: s.UploadBases(), TimeoutMS: int(s.Timeout().Milliseconds())}
}

// Ran returns the session's steps, with how Playwright finds their elements.
func Ran(s *session.Session) []playwright.Step { return companionOf(s).Ran(s.Vault()) }

// Recording returns what the session has done so far. It needs no turn.
func Recording(s *session.Session) json.RawMessage {
	return companionOf(s).Save(startOf(s.Options()), s.Vault())
}

// RestoreRecording replaces the session's recording with one that Recording returned.
func RestoreRecording(s *session.Session, raw json.RawMessage) error {
	return companionOf(s).Restore(raw)
}

func startOf(o session.Options) recorder.Start {
	start := recorder.Start{URL: o.URL, Viewport: o.Emulation.Viewport, Device: o.Device, ColorScheme: o.Emulation.ColorScheme}
	if o.Dialogs != "ask" {
		start.Dialogs = o.Dialogs
	}
	if !o.Policy.Allowed.IsAny() {
		start.AllowedOrigins = append([]string{}, o.Policy.Allowed.Strings()...)
	}
	switch {
	case o.StorageState != "":
		start.Inherited = "a storage state"
	case o.Browser.KeepsProfile():
		start.Inherited = "a profile"
	case o.Browser.SharesUsersContext():
		start.Inherited = "an attached browser's state"
	}
	return start
}

// recordBatch has b tell the session's recorder what it does.
func recordBatch(s *session.Session, b *batch.Batch) {
	record := &companionOf(s).Recorder
	b.OnUnknown = func() { record.LeaveOut("a batch whose outcome is not known") }
	b.Record = func(o batch.Outcome) {
		record.Action(recorder.Outcome{
			Action: o.Action, Result: o.Result, Trace: o.Trace, IsLast: o.IsLast, TimeoutMS: int(s.Timeout().Milliseconds()),
			Source: sourceOf(o), Origins: originsToDeclare(s.Options().Policy, o.Trace.URLs),
		})
	}
	if approve := b.BeforeMutation; approve != nil {
		b.BeforeMutation = func(ctx context.Context, m protocol.Mutation) error {
			record.Begin(m.Type)
			return approve(ctx, m)
		}
	}
}

func sourceOf(o batch.Outcome) recorder.Source {
	if o.Action.Credential == "" {
		return recorder.Source{}
	}
	if declared, isBound := o.Credential.Declaration(); isBound {
		return recorder.Source{Declaration: declared}
	}
	literal := o.Credential.Literal()
	return recorder.Source{Configured: literal == nil, Literal: literal != nil, Value: literal}
}

// originsToDeclare returns nil where a credential without origins may go anyway.
func originsToDeclare(reach policy.Policy, urls []string) (origins []string) {
	isDefault := reach.Allowed.IsAny()
	for _, url := range urls[:min(len(urls), 2)] {
		if origin, ok := policy.OriginOf(url); ok && reach.MayOpen(url).Allow {
			origins, isDefault = append(origins, origin.String()), isDefault && origin.IsLoopback()
		}
	}
	if isDefault {
		return nil
	}
	return origins
}
