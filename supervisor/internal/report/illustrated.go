package report

import (
	"encoding/base64"
	"fmt"
	"io"
	"strings"
)

// maxCarriedBytes bounds the pictures in a JSON report, so that in base64 they leave it room within maxReportBytes.
const maxCarriedBytes = 128 << 20

// illustrated is a JSON report that carries its pictures, by the keys of slots.
type illustrated struct {
	Report
	Pictures map[string][]byte `json:"pictures"`
	LeftOut  int               `json:"pictures_left_out"`
}

// slot is a place for a picture or a video.
type slot struct {
	key string
	*Picture
}

// slots returns those of failed steps, and the others.
func (r *Report) slots() (failed, others []slot) {
	for i := range r.Scenarios {
		s := &r.Scenarios[i]
		add := func(list string, steps []Step) {
			for j := range steps {
				step, key := &steps[j], fmt.Sprintf("%d/%s/%d", s.Position, list, j)
				if step.Status == Failed {
					failed = append(failed, slot{key, &step.Picture})
				} else {
					others = append(others, slot{key, &step.Picture})
				}
				if d := step.Difference; d != nil {
					failed = append(failed, slot{key + "/baseline", &d.BaselinePicture}, slot{key + "/diff", &d.DiffPicture})
				}
			}
		}
		add("prepare", s.Prepare)
		add("steps", s.Steps)
		others = append(others, slot{fmt.Sprintf("%d/video", s.Position), &s.Video.Copy})
	}
	return failed, others
}

// WriteJSONWith is WriteJSON with the pictures, those of failures first. It holds one in memory at a time.
func (r *Report) WriteJSONWith(w io.Writer, pictures *Pictures) error {
	text, err := r.asJSON()
	if err != nil || pictures.size == 0 {
		return r.WriteJSON(w)
	}
	if _, err := io.WriteString(w, strings.TrimSuffix(text, "\n}")+",\n  \"pictures\": {"); err != nil {
		return err
	}
	failed, others := r.slots()
	room, leftOut, comma := int64(maxCarriedBytes), pictures.leftOut, ""
	for _, s := range append(failed, others...) {
		if s.size > room {
			leftOut++
		} else if s.size > 0 {
			data, err := pictures.read(*s.Picture)
			if err == nil {
				_, err = fmt.Fprintf(w, "%s\n    %q: \"%s\"", comma, s.key, base64.StdEncoding.EncodeToString(data))
			}
			if err != nil {
				return err
			}
			room, comma = room-s.size, ","
		}
	}
	_, err = fmt.Fprintf(w, "\n  },\n  \"pictures_left_out\": %d\n}\n", leftOut)
	return err
}

func (r *illustrated) unpack(into *Pictures) {
	failed, others := r.slots()
	for i, s := range append(failed, others...) {
		if data := r.Pictures[s.key]; len(data) > 0 {
			*s.Picture = into.Add(data, i < len(failed))
		}
	}
	into.leftOut += r.LeftOut
}
