package standin

import (
	"net/http"
	"strconv"
)

// jev is TypeSafe's System One API, for one choice among controls.
type jev struct{}

func (jev) read(c *checker, r *http.Request, body []byte, key string) (Request, writer) {
	var in struct {
		Model     string            `json:"model"`
		State     map[string]string `json:"state"`
		Questions map[string]struct {
			Type         string            `json:"type"`
			Instructions string            `json:"instructions"`
			Criteria     map[string]string `json:"criteria"`
		} `json:"questions"`
	}
	c.post(r, "/v1/systemone", "Authorization", "Bearer "+key)
	c.strict(body, &in)
	request := Request{Model: in.Model, Target: in.State["target"]}
	label := func(index int) string { return "control_" + strconv.Itoa(index) }
	var id string
	for id = range in.Questions {
		q := in.Questions[id]
		c.oneOf("a question's type", q.Type, "choice")
		c.rule(len(q.Criteria) >= 2 && len(q.Criteria) <= 255, "criteria does not hold 2 to 255 options")
		for i := range len(q.Criteria) - 1 {
			request.Candidates = append(request.Candidates, q.Criteria[label(i)])
		}
	}
	write := func(reply Reply, _ int) any {
		choice, confidence := "none", 1.0
		if reply.Choice != nil {
			if confidence = reply.Choice.Confidence; reply.Choice.Index >= 0 {
				choice = label(reply.Choice.Index)
			}
		}
		return object{
			"model": in.Model, "usage": object{"input_tokens": InputTokens, "output_tokens": OutputTokens},
			"answers": object{id: object{"type": "choice", "choice": choice, "confidence": confidence, "probabilities": object{choice: confidence}}},
		}
	}
	c.rule(in.State != nil, "state is missing")
	c.rule(len(in.Questions) == 1, "there is not one question")
	return request, write
}

func (jev) complaint(message string) any { return object{"detail": []object{{"msg": message}}} }
