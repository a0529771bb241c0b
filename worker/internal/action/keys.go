package action

import "github.com/tabrein/tabrein/internal/keyboard"

func shortcutModifier() string { return keyboard.ShortcutModifier() }
