package action

import (
	"context"
	"fmt"
	"strings"

	"github.com/tabrein/tabrein/internal/protocol"
	"github.com/tabrein/tabrein/worker/internal/capture"
	"github.com/tabrein/tabrein/worker/internal/inject"
)

func (s *step) capture(ctx context.Context) error {
	return s.retry(ctx, func(ctx context.Context) error {
		s.naming.element = s.nameRef(ctx, s.Ref, inject.UseText, inject.NeedAny)
		picture, err := capture.Camera{Browser: s.browser, Host: s.host}.Picture(ctx, protocol.CaptureArgs{}, s.Element)
		if err != nil {
			return err
		}
		// A batch saves no file, so it carries only what the model gets.
		if len(picture.JPEG) > 0 {
			picture.Full, picture.Small = nil, nil
		} else if len(picture.Small) > 0 {
			picture.Full = nil
		}
		s.batch.Pictures = append(s.batch.Pictures, picture)
		s.result.Note = fmt.Sprintf("%d×%d, scale %g", picture.Width, picture.Height, picture.Scale)
		if len(picture.BlankFrames) > 0 {
			s.result.Note += "; frames left blank: " + strings.Join(picture.BlankFrames, ", ")
		}
		return nil
	})
}
