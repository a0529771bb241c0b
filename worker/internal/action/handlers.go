package action

import "context"

// handlers does each of protocol.ActionTypes.
var handlers = map[string]func(*step, context.Context) error{
	"click":          (*step).click,
	"double_click":   (*step).click,
	"hover":          (*step).hover,
	"fill":           (*step).fill,
	"type":           (*step).typeText,
	"press":          (*step).press,
	"select_text":    (*step).selectText,
	"select":         (*step).choose,
	"check":          (*step).check,
	"scroll":         (*step).scroll,
	"drag":           (*step).drag,
	"upload":         (*step).upload,
	"upload_chooser": (*step).upload,
	"click_xy":       (*step).clickAt,
	"wait":           (*step).wait,
	"navigate":       (*step).navigate,
	"back":           (*step).navigate,
	"forward":        (*step).navigate,
	"reload":         (*step).navigate,
	"read":           (*step).read,
	"capture":        (*step).capture,
}
