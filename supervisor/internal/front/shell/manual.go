package shell

// Manual is how a verb is typed and explained.
type Manual struct {
	// Usage shows the positional arguments.
	Usage    string
	Short    string
	Examples []string
	Aliases  []string
	// FirstWords are offered as completions of the first argument.
	FirstWords []string
	// TakesFiles says that the words after the first are paths.
	TakesFiles bool
	// PathField is the reply's field that is all of the output in a pipe.
	PathField string

	words []reader
}

// flagNotes explain flags, by field or by verb and field, where a definition is silent or speaks to a model.
func flagNotes() map[string]string {
	return map[string]string{
		"session_id":       "the session's `NAME`, if several are open",
		"open session_id":  "open or reuse the session `NAME`",
		"ref":              "the element with this `REF`, from a snapshot",
		"properties":       "also show what sets the CSS property `NAME`, and what lost",
		"target":           "the element with these `WORDS`",
		"selector":         "the element that this `CSS` selects; also aria/, text/, xpath/ and pierce/",
		"frame_id":         "look only in the frame `ID`",
		"timeout_ms":       "wait at most `MS`",
		"expect":           "then wait for this `TEXT`, or for a check given as JSON",
		"cursor":           "go on from the `CURSOR` that a reply gave",
		"credential":       "fill the `CREDENTIAL`: a configured name, env:VAR or file:PATH#KEY",
		"viewport":         "page size as `WxH`",
		"allowed_origins":  "narrow only this session or batch to the `ORIGIN`",
		"storage_state":    "start signed in, from a `FILE` that tabrein state wrote",
		"profile":          "keep sign-ins in the profile `NAME`",
		"browser":          "use the configured browser `NAME`",
		"dialogs":          "what to do with a confirm or prompt",
		"full_page":        "the whole page, not the viewport",
		"viewport_only":    "only what is in view",
		"urls":             "show where links lead",
		"container_ref":    "search only in the list `REF`",
		"include_snapshot": "show the whole page, not what changed",
		"request_id":       "show the request `ID` in detail",
		"value":            "the `TEXT`, taken as it stands",
		"compose":          "have a model write the value, from this `BRIEF`",
		"url":              "the address, as a `URL`",
		"color_scheme":     "the scheme that pages are told the user prefers",
		"button":           "the mouse button",
		"modifiers":        "hold this key down",
		"x":                "CSS pixels from the viewport's left",
		"y":                "CSS pixels from the viewport's top",
		"hold_ms":          "keep the button down for `MS` first",
		"drag path":        "go through these `POINTS`, each x,y",
		"direction":        "which way to scroll",
		"pixels":           "how far to scroll",
		"files":            "the `FILE` to upload",
		"ms":               "wait for `MS`",
		"actions":          "the actions, as tab_act takes them",
		"min_confidence":   "how sure a chooser must be of a target, from 0 to 1",
		"action":           "what to do",
		"prompt_text":      "answer a prompt with `TEXT`",
		"download_id":      "wait for the download `ID`",
		"expression":       "the `JAVASCRIPT` to run",
		"code":             "the `JAVASCRIPT` to run",
		"reason":           "say in `TEXT` why it is saved",
		"export name":      "the scenario's `NAME`",
		"extract kind":     "the form to read the page in",
		"fields":           "the fields, as tab_extract_structured takes them",
		"find text":        "the `TEXT` to look for",
		"wait_until":       "how far the page must load (default settled)",
		"pdf format":       "the paper size",
		"landscape":        "turn the paper sideways",
		"snapshot mode":    "the whole page, or what changed since the last snapshot",
		"query":            "list only the tabs that match `TEXT`",
		"tab_id":           "the tab `ID`",
		"emulate device":   "the device `NAME`, such as 'iPhone 15'",
		"reduced_motion":   "tell pages that the user prefers less motion",
		"media":            "the medium that styles apply for",
		"locale":           "the language `TAG`, such as de-DE",
		"timezone":         "the `ZONE`, such as Europe/Berlin",
		"geolocation":      "the position, with latitude and longitude",
		"permissions":      "grant the `PERMISSION`, and deny those not named",
		"emulate time":     "set the clock to the ISO `TIME`",
		"emulate network":  "the connection",
		"cpu_slowdown":     "run `N` times slower",
		"emulate reset":    "first go back to how the session was opened",
		"open file":        "open the local HTML `FILE`",
		"route url":        "the requests that match `GLOB`",
		"route method":     "only those with this `METHOD`",
		"route status":     "answer with the status `CODE`",
		"route body":       "answer with `TEXT`",
		"route headers":    "the answer's headers",
		"delay_ms":         "hold each request for `MS`",
		"abort":            "fail the connection",
		"route times":      "take only the next `N` requests",
		"task":             "the goal, as `TEXT`",
		"task_id":          "the task `ID`",
		"task-reply text":  "the answer, or a new instruction, as `TEXT`",
		"wait_ms":          "wait at most `MS` for news",
		"close all":        "end every session",
		"check checked":    "tick it (the default); --checked=false clears it",
		"verify checks":    "the checks, as tab_verify takes them",
		"verify url":       "the address contains `TEXT`",
		"verify title":     "the title contains `TEXT`",
		"verify text":      "the page, or the target, shows `TEXT` (repeatable)",
		"verify visible":   "the target is visible (the default for a target)",
		"verify enabled":   "the target is enabled",
		"verify request":   "since the last input, a request was made whose method and address contain `TEXT`",
		"verify console":   "the page has logged an error that contains `TEXT`",
		"verify checked":   "the target is checked",
		"verify value":     "the target's value is `TEXT`",
		"verify count":     "the target has `N` matches",
		"verify not":       "invert every check",
	}
}
