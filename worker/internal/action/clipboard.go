package action

import (
	"context"
	"errors"
	"slices"
	"strings"

	"github.com/tabrein/tabrein/internal/fault"
	"github.com/tabrein/tabrein/internal/keyboard"
	"github.com/tabrein/tabrein/internal/protocol"
	"github.com/tabrein/tabrein/worker/internal/inject"
	"github.com/tabrein/tabrein/worker/internal/page"
)

// pressShortcut presses a chord that copies, cuts or pastes, and does that with the session's clipboard while the key is down.
func (s *step) pressShortcut(ctx context.Context, c keyboard.Chord, command keyboard.Command) (note string, err error) {
	doc, call := s.block.Doc, inject.CopyByKey(string(command))
	if command == keyboard.Paste {
		parts := slices.DeleteFunc(slices.Clone(s.browser.Clipboard()), func(part inject.ClipboardPart) bool {
			return part.Type != "text/plain" && c.IsPlainPaste()
		})
		call = inject.PasteByKey(parts)
	}
	if err := page.Do(ctx, doc, inject.ExpectShortcut()); err != nil {
		return "", err
	}
	down, up := keyEvents(c)
	if err = s.sendKeys(ctx, down); err == nil {
		note, err = page.Call(ctx, doc, call)
	}
	if released := s.sendKeys(ctx, up); err == nil || errors.Is(err, page.ErrDocumentGone) {
		err = released
	}
	return note, err
}

// requirePasteable refuses to paste nothing, or a secret, which may go only where its credential may.
func (s *step) requirePasteable(ctx context.Context) error {
	parts := s.browser.Clipboard()
	if len(parts) == 0 {
		return fault.Errorf(fault.ActionFailed, "This session has copied nothing, and it has a clipboard of its own. Nothing was done.").
			WithHint("Copy something first, or use fill or type.")
	}
	var texts []string
	for _, part := range parts {
		if !part.IsFile {
			texts = append(texts, part.Data)
		}
	}
	found, err := callHost(ctx, s, protocol.HostLocateSecrets, texts)
	if err == nil && len(slices.Concat(found...)) > 0 {
		return errSecretOnClipboard("What was copied")
	}
	return err
}

// requireCopyable refuses a selection that has any part of a secret, which could not be hidden once it stands alone.
func (s *step) requireCopyable(ctx context.Context, doc *page.Document) error {
	around, err := page.Call(ctx, doc, inject.SelectionInContext())
	if err != nil {
		return err
	}
	found, err := callHost(ctx, s, protocol.HostLocateSecrets, []string{strings.Join(around, "")})
	start, end := len(around[0]), len(around[0])+len(around[1])
	if slices.ContainsFunc(slices.Concat(found...), func(at [2]int) bool { return start < end && at[0] < end && at[1] > start }) {
		return errSecretOnClipboard("The selection")
	}
	return err
}

func errSecretOnClipboard(what string) error {
	return fault.Errorf(fault.PolicyDenied, "%s holds a secret, which the clipboard does not carry.", what).
		WithHint("Fill the credential by name where it is needed.")
}
