package shell

import (
	"context"
	"encoding/json"
	"os"
	"reflect"
	"regexp"
	"slices"
	"strings"
	"testing"

	"github.com/spf13/pflag"

	"github.com/tabrein/tabrein/internal/fault"
	"github.com/tabrein/tabrein/internal/protocol"
	"github.com/tabrein/tabrein/supervisor/internal/catalog"
	"github.com/tabrein/tabrein/supervisor/internal/config"
	"github.com/tabrein/tabrein/supervisor/internal/front/task"
)

// typed reads a command as a shell in /project/sub would, up to a redirection or comment.
func typed(t *testing.T, verbs []*Verb, command, stdin string) (Call, error) {
	t.Helper()
	var words []string
	for _, word := range regexp.MustCompile(`'[^']*'|"[^"]*"|\S+`).FindAllString(command, -1) {
		if word == "<" || word == "|" || word == "#" {
			break
		}
		if strings.ContainsAny(word[:1], `'"`) {
			word = word[1 : len(word)-1]
		}
		words = append(words, word)
	}
	shell := Shell{Dir: "/project/sub", Stdin: strings.NewReader(stdin)}
	i := slices.IndexFunc(verbs, func(v *Verb) bool { return v.Name == words[0] })
	if words[0] == "call" {
		return Raw(words[1], words[2:], "", shell)
	} else if i < 0 {
		t.Fatalf("%s: there is no such verb", command)
	}
	set := pflag.NewFlagSet("", pflag.ContinueOnError)
	verbs[i].Register(set)
	set.Bool("json", false, "")
	new(config.Flags).Register(set)
	if err := set.Parse(words[1:]); err != nil {
		t.Fatalf("%s: %v", command, err)
	}
	return verbs[i].Call(set, set.Args(), shell)
}

func TestEveryToolAndActionHasAVerbWithExamples(t *testing.T) {
	verbs := All()
	documented := func(is func(*Verb) bool) bool {
		return slices.ContainsFunc(verbs, func(v *Verb) bool { return is(v) && len(v.Examples) > 0 })
	}
	for _, each := range task.AllTools() {
		if !documented(func(v *Verb) bool { return v.Tool == each.Name }) {
			t.Errorf("the tool %s needs an example in its definition", each.Name)
		}
	}
	for _, action := range protocol.ActionTypes() {
		if !documented(func(v *Verb) bool { return v.Action == action.Name }) {
			t.Errorf("the action %s needs an example", action.Name)
		}
	}
	for _, f := range reflect.VisibleFields(reflect.TypeFor[protocol.Action]())[1:] {
		name, _, _ := strings.Cut(f.Tag.Get("json"), ",")
		if !f.Anonymous && !slices.ContainsFunc(verbs, func(v *Verb) bool { return v.Action != "" && has(v.fields, name) }) {
			t.Errorf("no verb has a flag for an action's %s", name)
		}
	}
}

func TestEveryExampleIsAcceptedByItsTool(t *testing.T) {
	settings, err := config.Load(config.Flags{StateDir: t.TempDir(), ExecutablePath: "/no/such/browser"})
	if err != nil {
		t.Fatal(err)
	}
	// The default worker is this test binary, which would run these tests again, without end.
	cat, err := catalog.New(settings, "/no/such/worker", nil)
	if err != nil {
		t.Fatal(err)
	}
	defer cat.Close()
	cancelled, cancel := context.WithCancel(t.Context())
	cancel()
	verbs := All()
	var examples []string
	for _, v := range verbs {
		examples = append(examples, v.Examples...)
	}
	for _, page := range []string{"SKILL.md", "docs/shell.md"} {
		text, err := os.ReadFile("../../../../" + page)
		found := regexp.MustCompile(`(?m)^tabrein (.*)`).FindAllSubmatch(text, -1)
		if len(found) == 0 {
			t.Fatalf("%s has no examples: %v", page, err)
		}
		for _, line := range found {
			if first := strings.Fields(string(line[1]))[0]; first != "stop" && first != "completion" {
				examples = append(examples, string(line[1]))
			}
		}
	}
	for _, example := range examples {
		call, err := typed(t, verbs, example, "text")
		if err != nil {
			t.Errorf("%s: %v", example, err)
			continue
		}
		// Arguments are decoded before anything runs. Tasks would need a model.
		reply := cat.Admit(call.Tool, call.Args).Run(cancelled, catalog.Options{Text: true})
		if reply.Err != nil && !strings.HasPrefix(call.Tool, "task_") &&
			!regexp.MustCompile(`^(SESSION_NOT_FOUND|CANCELLED|BROWSER_UNAVAILABLE)`).MatchString(reply.Text.String()) {
			t.Errorf("%s: %s", example, reply.Text.String())
		}
	}
}

func TestWhatPeopleType(t *testing.T) {
	verbs := All()
	for command, want := range map[string]string{
		"click @12":                         `{"ref":"@12","type":"click"}`,
		"click 12":                          `{"target":"12","type":"click"}`,
		"click @ada":                        `{"target":"@ada","type":"click"}`,
		"click Sign in":                     `{"target":"Sign in","type":"click"}`,
		"click A --modifiers Alt,Shift":     `"modifiers":["Alt","Shift"]`,
		"click A --session s":               `[{"target":"A","type":"click"}],"session_id":"s"`,
		"click A --expect Saved":            `"expect":{"contains":"Saved","kind":"text"}`,
		"fill Search -- -5":                 `{"target":"Search","type":"fill","value":"-5"}`,
		"fill Search ''":                    `"value":""`,
		"fill Search @12":                   `{"target":"Search","type":"fill","value":"@12"}`,
		"fill Search --value -":             `"value":"-"`,
		"fill @4 red shoes":                 `{"ref":"@4","type":"fill","value":"red shoes"}`,
		"fill --selector #q @4 shoes":       `{"selector":"#q","type":"fill","value":"@4 shoes"}`,
		"fill New password --use pw":        `{"credential":"pw","target":"New password","type":"fill"}`,
		"fill PIN --use file:s.env#PIN":     `"credentials":{"secret":{"file":"/project/sub/s.env","key":"PIN"}}`,
		"type hello":                        `{"type":"type","value":"hello"}`,
		"press Search Enter":                `{"key":"Enter","target":"Search","type":"press"}`,
		"select Size S M":                   `{"target":"Size","type":"select","values":["S","M"]}`,
		"uncheck Notify me":                 `{"checked":false,"target":"Notify me","type":"check"}`,
		"scroll down 400 Order list":        `{"direction":"down","pixels":"400","target":"Order list","type":"scroll"}`,
		"scroll Sign up form":               `{"target":"Sign up form","type":"scroll"}`,
		"scroll Drop down list up 40":       `{"direction":"up","pixels":"40","target":"Drop down list","type":"scroll"}`,
		"drag --path '1,2 3,4' --hold-ms 9": `{"hold_ms":"9","path":"1,2 3,4","type":"drag"}`,
		"hover --x 4 --y 6":                 `{"type":"hover","x":"4","y":"6"}`,
		"drag Card @5":                      `{"target":"Card","target_ref":"@5","type":"drag"}`,
		"wait 500":                          `{"ms":"500","type":"wait"}`,
		"wait 500 results":                  `{"text":"500 results","type":"wait"}`,
		"upload File ../a.txt /b.txt":       `"files":["/project/a.txt","/b.txt"]`,
		"upload File":                       `"files":[]`,
		"capture @3":                        `tab_capture {"ref":"@3"}`,
		"capture Chart":                     `{"target":"Chart","type":"capture"}`,
		"navigate back":                     `tab_navigate {"action":"back"}`,
		"navigate a.test --expect Hi":       `"type":"navigate","url":"a.test"`,
		"open --storage-state s.json":       `tab_open {"storage_state":"/project/sub/s.json"}`,
		"tabs new a.test":                   `tab_tabs {"action":"new","url":"a.test"}`,
		"verify Save --url /a":              `[{"contains":"/a","kind":"url","not":false},{"kind":"visible","not":false,"target":"Save"}]`,
		"verify --not --text a --text b":    `[{"contains":"a","kind":"text","not":true},{"contains":"b","kind":"text","not":true}]`,
		"verify @3 --checked=false":         `[{"kind":"checked","not":true,"ref":"@3"}]`,
		`act '[{"files":["a"],"x":1.50}]'`:  `tab_act {"actions":[{"files":["/project/sub/a"],"x":1.50}]}`,
		"call tab_list":                     `tab_list {}`,
	} {
		if call, err := typed(t, verbs, command, ""); err != nil || !strings.Contains(call.Tool+" "+string(call.Args), want) {
			t.Errorf("%s: got %s %s, %v; want %s", command, call.Tool, call.Args, err, want)
		}
	}
}

func TestUnclearCommandsAreRefusedWithoutRepeatingAValue(t *testing.T) {
	verbs := All()
	for command, want := range map[string]string{
		"fill First name hunter2":          "Put quotes",
		"fill hunter2":                     "The value (or --use CREDENTIAL) is missing",
		"fill A --value hunter2 --value b": "--value is given twice",
		"fill A hunter2\xff":               "not UTF-8",
		"click @1 hunter2":                 "more words",
		"press '' Enter":                   "target is empty",
		"click A --session ''":             "--session is empty",
		"close ''":                         "empty",
		"act [hunter2":                     "not JSON, at byte 2",
		"verify":                           "needs its checks",
		"verify [] --text hunter2":         "both",
	} {
		_, err := typed(t, verbs, command, "")
		if !fault.HasCode(err, fault.InvalidArgument) || !strings.Contains(err.Error(), want) || strings.Contains(err.Error(), "hunter2") {
			t.Errorf("%s: got %v, want %q", command, err, want)
		}
	}
}

func TestStandardInputReadsAlikeHoweverItWasSaved(t *testing.T) {
	verbs := All()
	for _, stdin := range []string{"é\nb", "é\nb\n", "\ufeffé\r\nb\r\n", "\xff\xfe\xe9\x00\r\x00\n\x00b\x00"} {
		var got struct{ Actions []protocol.Action }
		call, err := typed(t, verbs, "fill Notes -", stdin)
		if err != nil || json.Unmarshal(call.Args, &got) != nil || *got.Actions[0].Value != "é\nb" {
			t.Errorf("%q: got %s, %v", stdin, call.Args, err)
		}
	}
	if _, err := typed(t, verbs, "fill Notes -", strings.Repeat("a", maxStdinBytes+1)); !fault.HasCode(err, fault.LimitExceeded) {
		t.Errorf("too much input: %v", err)
	}
}

func TestCallTakesTheSessionFlag(t *testing.T) {
	for args, want := range map[string]string{"": `{"session_id":"s"}`, `{ }`: `{"session_id":"s" }`, `{"a":1}`: `{"session_id":"s","a":1}`} {
		if call, err := Raw("tab_find", []string{args}, "s", Shell{}); err != nil || string(call.Args) != want {
			t.Errorf("%q: got %s, %v", args, call.Args, err)
		}
	}
}

func TestHintHoldsOnlyOurNames(t *testing.T) {
	e := fault.Errorf(fault.StaleReference, "The page says tab_close.").
		WithHint("Say rm_rf with session_id and target_ref, or use tab_find or tab_find.")
	own := pflag.NewFlagSet("", pflag.ContinueOnError)
	own.String("session", "", "")
	if got, want := Hint(All(), own, e), "In a shell, session_id is --session; tab_find is `tabrein find TEXT`."; got != want {
		t.Errorf("got %q", got)
	}
}
