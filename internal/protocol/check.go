package protocol

import (
	"slices"
	"strconv"
	"strings"

	"github.com/tabrein/tabrein/internal/fault"
)

// ScreenshotCheck is the kind of check that only a scenario may have, since its baseline lies beside that.
const ScreenshotCheck = "screenshot"

// Check is a statement about the page.
type Check struct {
	Kind     string  `json:"kind" enum:"url,title,text,visible,enabled,checked,value,count,request,console" unlisted:"screenshot" required:"true"` //nolint:lll // a tag is one line
	Value    *string `json:"value,omitempty" max:"100000"`
	Contains *string `json:"contains,omitempty" max:"100000"`
	Origin   string  `json:"origin,omitempty"`
	Element
	Not bool `json:"not,omitempty"`
}

// Validate refuses a check that lacks what its kind needs, or that could never fail.
func (c *Check) Validate() error {
	if err := c.Normalise(); err != nil {
		return err
	}
	given := slices.DeleteFunc(givenFields(c), func(name string) bool { return name == "not" })
	takes := map[string][]string{
		"url": {"value", "contains", "origin"}, "title": {"value", "contains"}, "text": {"contains"},
		"value": {"value", "contains"}, "count": {"value"}, "request": {"contains", "value"}, "console": {"contains"},
		ScreenshotCheck: {"value"},
	}[c.Kind]
	switch {
	case len(takes) == 0 && len(given) > 0:
		return invalid("A %s check takes no %s.", c.Kind, given[0]).WithHint(`Name the element; "not": true inverts the check.`)
	case c.Kind == "request" || c.Kind == "console":
		if err := c.validateJournal(given, takes); err != nil {
			return err
		}
	case len(takes) > 0 && (len(given) != 1 || !slices.Contains(takes, given[0])):
		return invalid("A %s check takes %s.", c.Kind, oneOf(takes)).WithHint("Give that, and no other.")
	}
	if c.Contains != nil && *c.Contains == "" {
		return invalid("contains is empty, so the check could never fail.").WithHint("Give the text to look for.")
	}
	aboutPage := slices.Contains([]string{"url", "title", "request", "console"}, c.Kind)
	if aboutPage && c.Named() {
		return invalid("A %s check takes no element.", c.Kind).WithHint("Leave out ref, target and selector.")
	}
	if !aboutPage && c.Kind != "text" && c.Kind != ScreenshotCheck && !c.Named() {
		return invalid("A %s check needs an element.", c.Kind).WithHint("Give ref, target or selector.")
	}
	if c.Kind == "count" {
		if _, err := strconv.ParseUint(*c.Value, 10, 31); err != nil {
			return invalid("value is not a count.").WithHint("Give a whole number, 0 or more.")
		}
	}
	return nil
}

// RefuseScreenshot is for a caller that is no scenario. c may be nil.
func (c *Check) RefuseScreenshot() *fault.Error {
	if c == nil || c.Kind != ScreenshotCheck {
		return nil
	}
	return invalid("A screenshot check is for scenarios only.").WithHint("Give tab_capture an earlier picture's path as compare.")
}

// validateJournal judges a check on requests or the console, each of whose fields may be left out.
func (c *Check) validateJournal(given, takes []string) error {
	for _, name := range given {
		if !slices.Contains(takes, name) {
			return invalid("A %s check takes no %s.", c.Kind, name).WithHint("It takes %s.", strings.Join(takes, " and "))
		}
	}
	if c.Value != nil {
		if status, err := strconv.Atoi(*c.Value); err != nil || status < 100 || status > 999 {
			return invalid("value is not a status.").WithHint("Give a number such as 201.")
		}
	}
	return nil
}

// VerifyArgs are the arguments of tab_verify.
type VerifyArgs struct {
	Checks     []Check `json:"checks" required:"true" min:"1" max:"20"`
	SnapshotID string  `json:"snapshot_id" schema:"hidden"`
	TimeoutMS  *int    `json:"timeout_ms" min:"0" max:"60000" doc:"0 looks once"`
	FrameID    string  `json:"frame_id"`
}

// Verdict is the result of tab_verify.
type Verdict struct {
	Passed bool          `json:"passed"`
	Checks []CheckResult `json:"checks"`
	// Names stand for the elements of the checks, by index, if all have passed.
	Names []Locator `json:"names,omitempty"`
	// Error explains the first miss.
	Error *fault.Error `json:"error,omitempty"`
}

// CheckResult is what one check found.
type CheckResult struct {
	Index  int          `json:"index"`
	Pass   bool         `json:"pass"`
	Actual any          `json:"actual"`
	Error  *fault.Error `json:"error,omitempty"`
	// Located is where a check that passed found its element or text. It leaves the worker in Names.
	Located *Located `json:"-"`
}
