package session

import (
	"context"
	"fmt"
	"time"

	"github.com/tabrein/tabrein/internal/fault"
	"github.com/tabrein/tabrein/internal/protocol"
	"github.com/tabrein/tabrein/supervisor/internal/guard/release"
	"github.com/tabrein/tabrein/supervisor/internal/session/video"
)

// SavedVideo is a recording that has become a file.
type SavedVideo struct {
	Path       string `json:"path,omitempty"`
	Bytes      int    `json:"bytes,omitempty"`
	DurationMS int64  `json:"duration_ms,omitempty"`
	LeftOutMS  int64  `json:"left_out_ms,omitempty"`
	Note       string `json:"note,omitempty"`
}

// StartVideo begins to record the active tab, whichever that is from now on.
func (s *Session) StartVideo(ctx context.Context) error {
	if s.video.Load() != nil {
		return fault.Errorf(fault.InvalidArgument, "A video is being recorded already.").WithHint("Stop it first.")
	}
	recording, err := video.Start(ctx, video.Source{Conn: s.conn, Hidden: s.hiddenFromVideo, Scene: s.scene})
	if err != nil {
		return err
	}
	// An end that came meanwhile has not seen it.
	if s.video.Store(recording); s.instance.Broken() {
		s.DropVideo()
	}
	return s.Err(ctx)
}

func (s *Session) hiddenFromVideo() protocol.SceneArgs {
	// What a person types is not known for a secret until they have typed it, and they may need a frame that would be grey.
	if s.control.isPersons() {
		return protocol.SceneArgs{End: true}
	}
	// In a browser of our own, a page gets nothing from beyond the list but what resource_origins let in.
	reach := s.options.Policy
	frames := s.options.Browser.IsExternal() || reach.Restricted() && len(reach.Resources.Strings()) > 0
	return protocol.SceneArgs{Secrets: s.pool.vault.Active(), Frames: frames}
}

// scene needs no turn. The worker bounds its own wait.
func (s *Session) scene(args protocol.SceneArgs) (protocol.Scene, error) {
	ctx, cancel := context.WithTimeout(context.Background(), s.Timeout()+overrun)
	defer cancel()
	scene, _, err := protocol.Call(ctx, s.callWorker, protocol.OpScene, args)
	return scene, err
}

// IsFilmed reports whether a video is being recorded.
func (s *Session) IsFilmed() bool { return s.video.Load() != nil }

// HoldForVideo gives a video, if there is one, the time to show the page as it is now.
func (s *Session) HoldForVideo(ctx context.Context) {
	if recording := s.video.Load(); recording != nil {
		recording.Hold(ctx)
	}
}

// StopVideo ends the recording and saves it.
func (s *Session) StopVideo() (SavedVideo, error) {
	recording := s.video.Swap(nil)
	if recording == nil {
		return SavedVideo{}, fault.Errorf(fault.InvalidArgument, "No video is being recorded.").WithHint("Start one first.")
	}
	made, err := recording.Stop()
	if err != nil {
		return SavedVideo{}, err
	}
	saved := SavedVideo{Bytes: len(made.MP4), DurationMS: made.Length.Milliseconds(), LeftOutMS: made.LeftOut.Milliseconds()}
	if made.HitLimit {
		saved.Note = fmt.Sprintf("It ended early, at the limit of %.0f minutes or %d MiB.", video.MaxLength.Minutes(), video.MaxBytes>>20)
	}
	saved.Path, err = s.Save("video-"+time.Now().UTC().Format("150405.000")+".mp4", release.Verbatim(made.MP4))
	return saved, err
}

// DropVideo ends the recording, if there is one, and keeps nothing.
func (s *Session) DropVideo() {
	if recording := s.video.Swap(nil); recording != nil {
		_, _ = recording.Stop()
	}
}

// rescueVideo saves one that the session's end would take with it, and returns a sentence on that.
func (s *Session) rescueVideo() string {
	if !s.IsFilmed() {
		return ""
	}
	saved, err := s.StopVideo()
	if err != nil {
		return fault.AsError(err, fault.ActionFailed).Message
	}
	return "The video that was being recorded is in " + saved.Path + "."
}
