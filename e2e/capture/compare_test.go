package capture_test

import (
	"bytes"
	"encoding/binary"
	"fmt"
	"hash/crc32"
	"os"
	"path/filepath"
	"testing"

	. "github.com/tabrein/tabrein/e2e/internal/harness"
)

func TestCaptureComparesWithAnEarlierPicture(t *testing.T) {
	t.Parallel()
	s, c := NewSite(t), StartJSON(t)
	frame := s.CrossSitePage(`<button style="position: relative" onclick="style.left = '3px'; blur()">Inner</button>`)
	c.Open(s.Page(`<label>Note <input></label><h2 id=title>Orders</h2><button id=save>Save</button><iframe src="` + frame + `"></iframe>
		<div style="height: 2000px"></div><p id=end>The end</p><script>
		onkeydown = e => ({F2: () => { save.style.color = title.style.color = 'red' },
			F4: () => end.outerHTML += '<p>More'})[e.key]?.()</script>`))
	c.Act(Fill("Note", "a caret")).OK()
	before := c.Must("tab_capture", nil).At("path").(string)
	whole := c.Must("tab_capture", Obj{"full_page": true}).At("path").(string)
	compare := func(path string) Reply { return c.Call("tab_capture", Obj{"compare": path}) }

	if same := compare(before).OK(); same.At("changed") != 0.0 || same.Data["diff_path"] != nil {
		t.Errorf("nothing has changed: %s", same.Text)
	}

	c.Act(Press("F2"), Press("F4")).OK()
	changed := compare(before).OK().Has(`heading \"Orders\"`, `button \"Save\"`).Lacks("Note", "Inner")
	if share := changed.At("changed").(float64); share <= 0 || share > 0.01 {
		t.Errorf("changed is %v", share)
	}
	PrivateFile(t, changed.At("diff_path").(string))
	c.Act(Obj{"type": "read", "ref": changed.At("refs", 0)}).OK().Has("Orders")
	c.Must("tab_capture", Obj{"compare": whole, "full_page": true}).Has(`"resized":"from 1280×`, "More")

	c.Act(Click("Inner")).OK()
	compare(changed.At("path").(string)).OK().Has(`button \"Inner\"`).Lacks("Orders")

	picture, _ := os.ReadFile(before)
	compare(c.PutFile("copy.png", string(picture))).OK()
	compare(PlantFile(t, filepath.Join(t.TempDir(), "elsewhere.png"), string(picture), 0o600)).Fails("POLICY_DENIED")
	compare(filepath.Join(filepath.Dir(before), "audit.jsonl")).Fails("POLICY_DENIED")
	compare(c.PutFile("notes.png", "words")).FailsSaying("is not a PNG")
	compare(c.PutFile("half.png", string(picture[:len(picture)/2]))).FailsSaying("not a whole PNG")
	huge := bytes.Clone(picture)
	binary.BigEndian.PutUint64(huge[16:], 60_000<<32|60_000)
	binary.BigEndian.PutUint32(huge[29:], crc32.ChecksumIEEE(huge[12:29]))
	compare(c.PutFile("huge.png", string(huge))).Fails("CAPTURE_TOO_LARGE").Has(fmt.Sprint(60_000))

	shot := Obj{"kind": "screenshot", "value": "a"}
	c.Call("tab_verify", Obj{"checks": []Obj{shot}}).FailsSaying("for scenarios only")
	c.Act(With(Click("Save"), "expect", shot)).FailsSaying("for scenarios only")
}
