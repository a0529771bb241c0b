package video

import (
	"context"
	"encoding/base64"
	"errors"
	"time"

	cdproto "github.com/chromedp/cdproto/cdp"
	"github.com/chromedp/cdproto/io"
	"github.com/chromedp/cdproto/page"

	"github.com/tabrein/tabrein/cdp"
	"github.com/tabrein/tabrein/internal/fault"
)

const (
	frameRate = 15
	// maxSide bounds a frame's width and height, in pixels.
	maxSide = 1280
	// browserTimeout bounds each order to the recorder.
	browserTimeout = 10 * time.Second
	readBytes      = 1 << 20
	codeNoMethod   = -32601
)

// readStream is IO.read, for a stream that is known to be binary.
var readStream = cdproto.Command[io.ReadParams, struct {
	Data string `json:"data"`
}]{Method: io.CommandRead}

// recorder is the browser's, on one tab.
type recorder struct {
	tab    string
	on     cdp.Session
	detach func()

	stream io.StreamHandle // empty unless it runs
	data   []byte
	// readAt is a time by which every frame in data had been drawn.
	readAt time.Time
}

func order[P, R any](r *recorder, command cdproto.Command[P, R], params P) (R, error) {
	ctx, cancel := context.WithTimeout(context.Background(), browserTimeout)
	defer cancel()
	return cdp.Call(ctx, r.on, command, params)
}

// check fails if the browser has no recorder. One that has refuses in another way to stop what does not run.
func (r *recorder) check() error {
	_, err := order(r, page.StopScreenRecording, cdproto.Empty{})
	if refusal, ok := errors.AsType[*cdp.Error](err); ok && refusal.Code == codeNoMethod {
		return fault.Errorf(fault.UnsupportedFlow, "This browser has no video recorder.").
			WithHint("Use a newer Chromium, as `tabrein setup` installs, or take pictures with tab_capture.")
	}
	return nil
}

func (r *recorder) start() error {
	params := page.StartScreenRecordingParams{MaxWidth: maxSide, MaxHeight: maxSide, FrameRate: frameRate}
	started, err := order(r, page.StartScreenRecording, params)
	r.stream, r.data, r.readAt = started.Stream, nil, time.Now()
	return err
}

// read takes what the recorder has written, which it does every two seconds while the picture changes.
func (r *recorder) read() {
	for {
		got, err := order(r, readStream, io.ReadParams{Handle: r.stream, Size: readBytes})
		data, _ := base64.StdEncoding.DecodeString(got.Data)
		if err != nil || len(data) == 0 {
			return
		}
		r.data, r.readAt = append(r.data, data...), time.Now()
	}
}

// stop returns what has been recorded, and a time by which all of it had been drawn. A tab that has closed has taken its last
// frames with it.
func (r *recorder) stop() (data []byte, drawnBy time.Time) {
	_, err := order(r, page.StopScreenRecording, cdproto.Empty{})
	drawnBy = time.Now()
	if r.read(); err != nil {
		drawnBy = r.readAt
	}
	cdp.Post(r.on, io.Close, io.CloseParams{Handle: r.stream})
	data, r.stream, r.data = r.data, "", nil
	return data, drawnBy
}
