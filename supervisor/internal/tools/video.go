package tools

import (
	"context"

	"github.com/tabrein/tabrein/internal/protocol"
	"github.com/tabrein/tabrein/supervisor/internal/session"
	"github.com/tabrein/tabrein/supervisor/internal/session/batch"
)

// minToldGapMS is how much a video must lack for a text reply to say so. Every cut costs a little.
const minToldGapMS = 2000

type videoArgs struct {
	inSession
	Action string `json:"action" enum:"start,stop" required:"true"`
}

// Video is tab_video.
var Video = Define(Spec{
	Name: "tab_video", Effect: SavesFile,
	Summary:    "Record an MP4.",
	See:        []string{"history.md#video"},
	Positional: []string{"action"},
	Shell: Help{
		Usage: "start|stop", Short: "Record a video; stop prints its path", PathField: "path", Examples: []string{"video start", "video stop"},
	},
}, func(ctx context.Context, s *session.Session, in videoArgs) (VideoResult, error) {
	if in.Action == "start" {
		return VideoResult{Recording: true}, s.StartVideo(ctx)
	}
	s.HoldForVideo(ctx)
	saved, err := s.StopVideo()
	return VideoResult{SavedVideo: saved}, err
})

// DropVideo ends a recording that nobody wants, as a tool without arguments.
var DropVideo = Define(Video.Spec, func(_ context.Context, s *session.Session, _ inSession) (VideoResult, error) {
	s.DropVideo()
	return VideoResult{}, nil
})

// VideoResult is the reply of tab_video.
type VideoResult struct {
	Recording bool `json:"recording"`
	session.SavedVideo
}

// Render implements Result.
func (r VideoResult) Render(w *Writer) {
	if r.Recording {
		w.Line("recording")
		return
	}
	w.Line("%s (%.1f s, %d bytes)", r.Path, float64(r.DurationMS)/1000, r.Bytes)
	if r.LeftOutMS >= minToldGapMS {
		w.Line("%.1f s were left out, when the page was loading or may have shown what must be hidden", float64(r.LeftOutMS)/1000)
	}
	if r.Note != "" {
		w.Line("%s", r.Note)
	}
}

// paceBatch keeps a batch from being over between two frames of a video. Its last step is held with the call.
func paceBatch(ctx context.Context, s *session.Session, b *batch.Batch) {
	if !s.IsFilmed() {
		return
	}
	progress := b.Progress
	b.Progress = func(done int) {
		if progress != nil {
			progress(done)
		}
		if actions := b.Args.Actions; done < len(actions) && !actions[done-1].Is(protocol.OnlyReads) {
			s.HoldForVideo(ctx)
		}
	}
}

// HoldForVideo lets the videos of the job's sessions show what it has done.
func (j Job) HoldForVideo(ctx context.Context) {
	for _, turn := range j.Turns {
		if s := turn.Used(); s != nil && j.mayChange {
			s.HoldForVideo(ctx)
		}
	}
}
