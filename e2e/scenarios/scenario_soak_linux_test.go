//go:build soak

package scenarios_test

import (
	"encoding/json"
	"fmt"
	"slices"
	"strings"
	"testing"
	"time"

	. "github.com/tabrein/tabrein/e2e/internal/harness"
)

// scenarioPeaks runs a suite with pictures, and returns its report and the peak memory, in MiB, of
// tabrein and of its browser and workers.
func scenarioPeaks(t *testing.T, d *scenarioDir) (report Reply, own, others int) {
	var output LockedBuffer
	cmd := d.command("test", ".", "--jobs", "4", "--report", "out/whole.json", "--html", "out/whole.html")
	cmd.Stdout, cmd.Stderr = &output, &output
	if err := cmd.Start(); err != nil {
		t.Fatal(err)
	}
	self, _ := ReadProcess(cmd.Process.Pid)
	for tick := time.Tick(200 * time.Millisecond); self.Runs(); <-tick {
		now, _ := ReadProcess(self.PID)
		sum := 0
		for _, p := range Descendants(self.PID) {
			sum += p.ResidentKiB
		}
		own, others = max(own, now.ResidentKiB>>10), max(others, sum>>10)
	}
	if err := cmd.Wait(); err != nil {
		t.Fatalf("%v:\n%s", err, &output)
	}
	report = Reply{T: t, Text: d.read("out/whole.json")}
	_ = json.Unmarshal([]byte(report.Text), &report.Data)
	t.Logf("%v passed in %v ms; peak %d MiB, and %d MiB in other processes; the HTML has %d MiB",
		report.At("passed"), report.At("duration_ms"), own, others, len(d.read("out/whole.html"))>>20)
	return report, own, others
}

func TestScenarioSuiteOf200(t *testing.T) {
	const small, large = 20, 200
	s := NewSite(t)
	url := s.Page(`<form onsubmit="saw(this.note.value); this.after('Saved ' + this.note.value); ` +
		`return false"><label>Note <input name=note></label> <button>Save</button></form>`)
	suite := func(size int) (d *scenarioDir, notes []string) {
		d = newScenarioDir(t)
		for i := range size {
			notes = append(notes, fmt.Sprintf("note-%03d", i))
			d.add(notes[i], Obj{"url": url, "allowed_origins": []string{s.URL}},
				Fill("Note", notes[i]), Click("Save"), Obj{"type": "verify", "checks": []Obj{{"kind": "text", "contains": "Saved " + notes[i]}}})
		}
		return d, notes
	}
	sawEachOnce := func(notes []string) {
		t.Helper()
		if seen := slices.Sorted(slices.Values(s.Take())); !slices.Equal(seen, notes) {
			t.Fatalf("the server saw %s", strings.Join(seen, " "))
		}
	}
	d, notes := suite(small)
	_, ownSmall, othersSmall := scenarioPeaks(t, d)
	sawEachOnce(notes)
	d, notes = suite(large)
	whole, own, others := scenarioPeaks(t, d)
	sawEachOnce(notes)
	if own > ownSmall*3/2 || others > othersSmall*3/2 {
		t.Error("memory grew with the suite")
	}

	merge := []string{"report", "merge", "--format", "json"}
	for i := range 3 {
		merge = append(merge, fmt.Sprintf("out/%d.json", i))
		d.exits(0, "test", ".", "--jobs", "4", "--shard", fmt.Sprintf("%d/3", i+1), "--report", merge[len(merge)-1])
	}
	sawEachOnce(notes)
	if merged := scenarioOutcomes(d.exits(0, merge...)); len(merged) != large || !slices.Equal(merged, scenarioOutcomes(whole)) {
		t.Errorf("the merged outcomes differ: %q", merged)
	}
}
