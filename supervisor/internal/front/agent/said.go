package agent

import (
	"encoding/json"
	"strings"

	"github.com/tabrein/tabrein/supervisor/internal/provider"
)

// asideStart begins what the loop itself tells the model in the person's role.
const asideStart = "(Tabrein: "

// PersonsWords returns what a person wrote in the entry, or "".
func (e Entry) PersonsWords() string {
	if e.Role != provider.RoleUser || e.Mark != "" {
		return ""
	}
	words, _, _ := strings.Cut("\n"+e.Text, "\n"+asideStart)
	return strings.TrimSpace(words)
}

// AsksApproval reports whether a yes to the open question would let an action through.
func (s *State) AsksApproval() bool { return s.Question != nil && s.Question.Grants != nil }

// QuestionIn returns what a call asks the person, or "".
func QuestionIn(call provider.Call) string {
	var in askArgs
	if call.Name != askTool || json.Unmarshal([]byte(call.Arguments), &in) != nil {
		return ""
	}
	return in.Question
}
