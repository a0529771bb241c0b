package gate

import (
	"errors"
	"runtime"
	"slices"
	"strings"

	"github.com/chromedp/cdproto/input"

	"github.com/tabrein/tabrein/internal/keyboard"
)

// editingCommands are those that a key event may carry. None of them touches the clipboard.
func editingCommands() []string {
	return []string{
		keyboard.NoCommand, "selectAll", "undo", "redo", "insertNewline", "insertLineBreak", "insertTab",
		"deleteBackward", "deleteForward", "deleteWordBackward", "deleteWordForward",
		"deleteToBeginningOfLine", "deleteToEndOfLine",
		"moveLeft", "moveRight", "moveUp", "moveDown", "moveWordLeft", "moveWordRight",
		"moveToBeginningOfLine", "moveToEndOfLine", "moveToLeftEndOfLine", "moveToRightEndOfLine",
		"moveToBeginningOfDocument", "moveToEndOfDocument",
	}
}

// noSharedClipboard keeps keys from the browser's clipboard: all contexts share it, and in a headed browser it is the
// desktop's. A worker keeps one for its own session.
func noSharedClipboard(_ *WorkerConn, key input.DispatchKeyEventParams) error {
	for _, command := range key.Commands {
		if !slices.Contains(editingCommands(), strings.TrimSuffix(command, "AndModifySelection")) {
			return errors.New("it carries an editing command that is not allowed")
		}
	}
	copies := key.Type != "keyUp" && keyboard.ClipboardCommand(key.WindowsVirtualKeyCode, key.Modifiers) != ""
	if pastes(key) || copies && !slices.Equal(key.Commands, []string{keyboard.NoCommand}) {
		return errors.New("the browser's clipboard is shared with other sessions or the desktop")
	}
	return nil
}

func pastes(key input.DispatchKeyEventParams) bool {
	const (
		control, meta, shift = 2, 4, 8
		insertKey, vKey      = 45, 'V'
	)
	switch {
	case key.Type == "keyUp":
		return false
	case key.Key == "Paste":
		return true
	case uint8(key.WindowsVirtualKeyCode) == vKey:
		return key.Modifiers&(control|meta) != 0
	}
	return uint8(key.WindowsVirtualKeyCode) == insertKey && key.Modifiers&shift != 0
}

// noUsersSelection stops a middle click in the user's browser: on Linux that pastes whatever they last
// selected, in any program.
func noUsersSelection(w *WorkerConn, c *call) error {
	if !w.gate.usersBrowser || runtime.GOOS != "linux" {
		return nil
	}
	return with(func(_ *WorkerConn, mouse input.DispatchMouseEventParams) error {
		if mouse.Button == input.MouseButtonMiddle {
			return errors.New("in an attached browser a middle click would paste what the user last selected; " +
				"to open a link in a new tab, give its address to tab_tabs")
		}
		return nil
	})(w, c)
}

func noDraggedFiles(_ *WorkerConn, drag input.DispatchDragEventParams) error {
	if drag.Data == nil {
		return errParams
	}
	if len(drag.Data.Files) > 0 || slices.ContainsFunc(drag.Data.Items, namesFile) {
		return errors.New("a drag carries no files and no file: addresses")
	}
	return nil
}

func namesFile(item *input.DragDataItem) bool {
	if item == nil {
		return false
	}
	// A URL parser skips blanks and controls, wherever they are in a scheme.
	squeeze := func(text string) string {
		return strings.ToLower(strings.Join(strings.FieldsFunc(text, func(r rune) bool { return r <= ' ' }), ""))
	}
	candidates := append(strings.Split(item.Data, "\n"), item.Data, item.BaseURL)
	if strings.EqualFold(item.MimeType, "DownloadURL") && strings.Contains(squeeze(item.Data), ":file:") {
		return true
	}
	return slices.ContainsFunc(candidates, func(text string) bool { return strings.HasPrefix(squeeze(text), "file:") })
}
