package agent

import (
	"encoding/json"
	"strings"
	"testing"

	"github.com/tabrein/tabrein/internal/protocol"
)

func payment(amounts ...string) input {
	in := shopInputs()["pay"]
	in.Stakes = protocol.Stakes{Fields: map[string]string{}, Amounts: amounts}
	return in
}

func TestAmountsThatKeepChangingStayUnderACeiling(t *testing.T) {
	for amount, want := range map[string]bool{"1.000,00 €": true, "1.049 €": true, "12,50 €": true, "1.051,00 €": false, "9.000 €": false} {
		c := &consent{}
		for _, asked := range []string{"20 €", "900 €", "1.000,00 €"} {
			in := payment("9.000 €", asked)
			if c.admit(&in, false) {
				t.Fatalf("%s was paid", asked)
			}
			c.grant(*c.questionOn(in).Grants, false)
		}
		if got := c.admit(new(payment("9.000 €", amount)), false); got != want {
			t.Errorf("%s: %v", amount, got)
		}
	}
}

func TestAYesWithoutARecordOfTheStakesIsAskedForOnceMore(t *testing.T) {
	var s State
	if err := json.Unmarshal([]byte(`{"question":{"text":"Pay?","grants":{"key":"pay","name":"Pay"}},"consent":{}}`), &s); err != nil {
		t.Fatal(err)
	}
	s.resume()
	s.Answer("yes")
	// The form that the person saw may have been filled in.
	in := payment("$900")
	in.Stakes = protocol.Stakes{Fields: map[string]string{}}
	admitted := s.Consent.admit(&in, false)
	s.Question = s.Consent.questionOn(in)
	if admitted || !strings.Contains(s.Question.Text, "without a record") {
		t.Fatal(admitted, s.Question.Text)
	}
	if s.Answer("yes"); !s.Consent.admit(&in, false) {
		t.Error("the second yes did not hold")
	}
}
