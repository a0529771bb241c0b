package report

import (
	"encoding/xml"
	"fmt"
	"io"
	"strings"

	"github.com/tabrein/tabrein/internal/fault"
)

// encoding/xml escapes every text, and replaces the characters that XML cannot hold.
type (
	junitTotals struct {
		Name     string `xml:"name,attr"`
		Tests    int    `xml:"tests,attr"`
		Failures int    `xml:"failures,attr"`
		Errors   int    `xml:"errors,attr"`
		Time     string `xml:"time,attr"`
	}
	junitSuites struct {
		XMLName xml.Name `xml:"testsuites"`
		junitTotals
		Suite junitSuite `xml:"testsuite"`
	}
	junitSuite struct {
		junitTotals
		Timestamp string      `xml:"timestamp,attr"`
		Cases     []junitCase `xml:"testcase"`
	}
	junitCase struct {
		Name    string        `xml:"name,attr"`
		Class   string        `xml:"classname,attr"`
		File    string        `xml:"file,attr"`
		Time    string        `xml:"time,attr"`
		Failure *junitProblem `xml:"failure"`
		Error   *junitProblem `xml:"error"`
		Out     string        `xml:"system-out,omitempty"`
	}
	junitProblem struct {
		Type    fault.Code `xml:"type,attr"`
		Message string     `xml:"message,attr"`
		Text    string     `xml:",chardata"`
	}
)

// WriteJUnit writes a test case for each scenario, and one more, with an error, for each failed cleanup.
func (r *Report) WriteJUnit(w io.Writer) error {
	totals := junitTotals{"tabrein", len(r.Scenarios) + r.CleanupFailed, r.Failed, r.CleanupFailed, seconds(r.DurationMS)}
	suite := junitSuite{junitTotals: totals, Timestamp: strings.TrimSuffix(r.StartedAt, "Z")}
	for _, s := range r.Scenarios {
		test := junitCase{Name: s.Name, Class: strings.TrimSuffix(s.File, ".json"), File: s.File, Time: seconds(s.DurationMS), Out: s.log()}
		if s.Status != Passed {
			test.Failure = problem(s.Error, s.failure())
		}
		suite.Cases = append(suite.Cases, test)
		if s.Cleanup.Status == Failed {
			suite.Cases = append(suite.Cases, junitCase{
				Name: s.Name + " (cleanup)", Class: test.Class, File: s.File, Time: seconds(s.Cleanup.DurationMS),
				Error: problem(s.Cleanup.Error, s.cleanupFailure()),
			})
		}
	}
	text, err := xml.MarshalIndent(junitSuites{junitTotals: totals, Suite: suite}, "", "  ")
	if err != nil {
		return err
	}
	_, err = io.WriteString(w, xml.Header+withoutRunnerCommands(string(text), "&#35;")+"\n")
	return err
}

func problem(err *fault.Error, text string) *junitProblem {
	if err == nil {
		return &junitProblem{Text: text}
	}
	return &junitProblem{err.Code, err.Message, text}
}

// log lists the steps and the evidence. It has no page text, since CI servers look for directives in it.
func (s *Scenario) log() string {
	var b strings.Builder
	for _, step := range s.Steps {
		tell(&b, fmt.Sprintf("%d. %s (%s): ", step.Index+1, step.Status, Duration(step.DurationMS)), step.Summary)
	}
	tell(&b, "evidence: ", strings.TrimSpace(s.Evidence.Screenshot+" "+s.Evidence.Diagnostics))
	tell(&b, "video: ", s.Video.Path)
	return b.String()
}

func seconds(ms int64) string { return fmt.Sprintf("%.3f", float64(ms)/1000) }
