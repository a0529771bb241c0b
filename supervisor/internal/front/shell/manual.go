package shell

// Manual is what no definition says of a verb. One without it still works, by its flags.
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

func manuals() map[string]Manual {
	type list = []string
	type words = []reader
	history, kinds := list{"back", "forward", "reload"}, list{"text", "markdown", "links", "table"}
	return map[string]Manual{
		"open": {
			Usage: "[URL]", Short: "Open a session at an address, or send the open one there", words: words{word("url")},
			Examples: list{
				"open localhost:3000", "open app.example.com --allow-origin https://app.example.com",
				"open localhost:3000 --session phone --device 'Pixel 8'", "open localhost:3000 --viewport 800x600",
			},
		},
		"snapshot": {
			Usage: "[@REF]", Short: "Show the page, with a ref for each control", words: words{ref("ref")},
			Examples: list{"snapshot", "snapshot --mode diff", "snapshot --selector main --urls", "snapshot --cursor c17"},
		},
		"find": {Usage: "TEXT", words: words{phrase("text")}, Examples: list{"find ORD-2777", "find Total due"}},
		"act": {
			Usage: "JSON|-", Short: "Run a batch of actions, given as JSON", words: words{document("actions")},
			Examples: list{`act '[{"type":"fill","target":"Search","value":"shoes"},{"type":"press","key":"Enter"}]'`},
		},
		"verify": {
			Usage: "[TARGET|JSON|-]", Short: "Wait until checks hold; exit with 1 if they do not", words: words{checking},
			Examples: list{
				"verify --text 'Signed in' --url /account", "verify Sign out", "verify --not --text Error --timeout-ms 0",
				"verify Email --value ada@example.com", "verify --selector 'tbody tr' --count 3",
				`verify '[{"kind":"title","value":"Account"}]'`,
			},
		},
		"extract": {
			Usage: "[text|markdown|links|table] [@REF]", Short: "Read the page as text, Markdown, links or a table",
			words: words{oneOf("kind", kinds...), ref("ref")}, FirstWords: kinds,
			Examples: list{"extract markdown", "extract table --selector '#orders' --json"},
		},
		"extract-structured": {
			Usage: "JSON|-", words: words{document("fields")},
			Examples: list{`extract-structured '[{"name":"title","selector":"h1"}]'`},
		},
		"capture": {
			Usage: "[TARGET]", Short: "Save a screenshot, and print its path", words: words{target}, PathField: "path",
			Examples: list{"capture", "capture --full-page", "capture @12", "capture --selector '#chart'"},
		},
		"pdf": {Short: "Save the page as a PDF, and print its path", PathField: "path", Examples: list{"pdf --format Letter --landscape"}},
		"navigate": {
			Usage: "URL|back|forward|reload", Short: "Go to an address in the open session",
			words: words{oneOf("action", history...), word("url")}, FirstWords: history,
			Examples: list{"navigate localhost:3000/orders", "navigate reload --wait-until load"},
		},
		"tabs": {
			Usage: "[list|new URL|switch TAB|close [TAB]|wait_popup]", words: words{word("action"), tabOrURL},
			FirstWords: list{"list", "new", "switch", "close", "wait_popup"},
			Examples:   list{"tabs", "tabs new localhost:3000/help", "tabs switch t2"},
		},
		"dialog": {
			Usage: "accept [TEXT]|dismiss", words: words{word("action"), phrase("prompt_text")}, FirstWords: list{"accept", "dismiss"},
			Examples: list{"dialog accept", "dialog accept Ada Lovelace", "dialog dismiss"},
		},
		"downloads": {Usage: "[ID]", words: words{word("download_id")}, Examples: list{"downloads", "downloads d1 --timeout-ms 60000"}},
		"console": {
			Usage: "[LEVEL]", words: words{word("level")}, FirstWords: list{"debug", "info", "warning", "error"},
			Examples: list{"console", "console error"},
		},
		"network": {
			Usage: "[FILTER]", words: words{word("filter")},
			Examples: list{"network failed", "network /api/", "network --request-id r3"},
		},
		"evaluate": {
			Usage: "[@REF] JAVASCRIPT|-", words: words{ref("ref"), phrase("expression")},
			Examples: list{"evaluate document.title", "evaluate @12 'el => el.value'"},
		},
		"state": {Short: "Save cookies and storage for open --storage-state", PathField: "storage_state", Examples: list{"state"}},
		"script": {
			Usage: "JAVASCRIPT|-", Short: "Run JavaScript that calls these tools, outside the page", words: words{phrase("code")},
			Examples: list{`script 'for (const n of [1, 2]) await tab.click("Next")'`},
		},
		"export":   {Usage: "[NAME]", words: words{phrase("name")}, PathField: "path", Examples: list{"export sign in"}},
		"evidence": {Usage: "[REASON]", words: words{phrase("reason")}, Examples: list{"evidence the total is wrong"}},
		"list":     {Examples: list{"list"}},
		"close":    {Usage: "[SESSION]", words: words{word("session_id")}, Examples: list{"close", "close --all"}},

		"task-start":  {Usage: "TASK|-", words: words{phrase("task")}, Examples: list{"task-start Refund order 2777 --url localhost:3000"}},
		"task-status": {Usage: "[ID]", words: words{word("task_id")}, Examples: list{"task-status"}},
		"task-reply":  {Usage: "TEXT|-", words: words{phrase("text")}, Examples: list{"task-reply yes"}},
		"task-stop":   {Usage: "[ID]", words: words{word("task_id")}, Examples: list{"task-stop"}},
		"task-chat": {
			Usage: "new|compact", Short: "Start a new chat for tasks, or shorten this one", words: words{word("action")},
			FirstWords: list{"new", "compact"}, Examples: list{"task-chat new"},
		},
	}
}

// flagNotes explain flags, by field or by verb and field, where a definition is silent or speaks to a model.
func flagNotes() map[string]string {
	return map[string]string{
		"session_id":       "the session's `NAME`, if several are open",
		"open session_id":  "open or reuse the session `NAME`",
		"ref":              "the element with this `REF`, from a snapshot",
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
		"verify checked":   "the target is checked",
		"verify value":     "the target's value is `TEXT`",
		"verify count":     "the target has `N` matches",
		"verify not":       "invert every check",
	}
}
