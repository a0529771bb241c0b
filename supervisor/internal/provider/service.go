package provider

import (
	"bytes"
	"cmp"
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"net/http"
	"net/url"
	"time"

	"github.com/tabrein/tabrein/internal/fault"
	"github.com/tabrein/tabrein/supervisor/internal/guard/credential"
)

const (
	maxResponseBytes = 8 << 20
	// maxAnswerTime bounds one request, or one Codex process.
	maxAnswerTime = 10 * time.Minute
)

// service is a JSON endpoint.
type service struct {
	endpoint
	keyName, keySetting string
	vault               *credential.Vault
	client              *http.Client
	// sign adds the service's headers. The key may be empty.
	sign func(h http.Header, key string)
	// sleep waits between attempts.
	sleep func(context.Context, time.Duration) error
}

func newService(at endpoint, keyName, keySetting string, vault *credential.Vault) *service {
	if at.key != nil {
		vault.Reserve(*at.key)
	}
	return &service{
		endpoint: at, keyName: keyName, keySetting: keySetting, vault: vault, sign: bearer, sleep: sleep,
		client: &http.Client{
			Timeout:       maxAnswerTime,
			CheckRedirect: func(*http.Request, []*http.Request) error { return http.ErrUseLastResponse },
		},
	}
}

func bearer(h http.Header, key string) {
	if key != "" {
		h.Set("Authorization", "Bearer "+key)
	}
}

func (s *service) ready() error {
	_, err := s.readKey()
	return err
}

// readKey returns "" when the service goes without one.
func (s *service) readKey() (string, error) {
	switch {
	case s.key == nil:
		return "", nil
	case s.key.Env == "" || s.vault.HasVariable(s.key.Env):
		return s.vault.Key(s.keyName, *s.key)
	case s.keyOptional:
		return "", nil
	}
	return "", fault.Errorf(fault.CredentialUnavailable, "The %s is missing: the variable %s is not set.", s.keyName, s.key.Env).
		WithHint("Set it, or name another with %s. Under an MCP client, add it to the server's env.", s.keySetting)
}

// answer is a service's HTTP response.
type answer struct {
	status int
	header http.Header
	body   []byte
}

// refusesOver reports whether the service found fault with the request in these words.
func (a answer) refusesOver(words string) bool {
	return a.status/100 == 4 && bytes.Contains(a.body, []byte(words))
}

// post sends a request, whose texts are redacted already, and decodes a successful answer into out.
func (s *service) post(ctx context.Context, request, out any) error {
	a, err := s.exchange(ctx, request)
	if err != nil {
		return err
	}
	return s.decode(a, out)
}

// send makes one attempt.
func (s *service) send(ctx context.Context, key string, body []byte) (answer, error) {
	request, err := http.NewRequestWithContext(ctx, http.MethodPost, s.url.String(), bytes.NewReader(body))
	if err != nil {
		return answer{}, err
	}
	request.Header.Set("Content-Type", "application/json")
	request.Header.Set("Accept", "application/json")
	request.Header.Set("User-Agent", "tabrein")
	s.sign(request.Header, key)
	response, err := s.client.Do(request)
	if err != nil {
		return answer{}, err
	}
	defer response.Body.Close()
	body, err = io.ReadAll(io.LimitReader(response.Body, maxResponseBytes+1))
	return answer{response.StatusCode, response.Header, body}, err
}

func (s *service) unreachable(err error) error {
	if outer, ok := errors.AsType[*url.Error](err); ok {
		err = outer.Err // the outer one repeats the whole address
	}
	return failed("No answer came from %s: %s.", s.origin, quote(s.vault, s.hideTokens(err.Error()))).
		WithHint("Check that the service is running, the network, and %s.", s.setting)
}

func (s *service) decode(a answer, out any) error {
	switch {
	case len(a.body) > maxResponseBytes:
		return failed("The answer from %s is larger than %d MiB.", s.origin, maxResponseBytes>>20).WithHint("Check %s.", s.setting)
	case a.status/100 != 2:
		return s.rejected(a)
	}
	// Gateways report a failure that comes after their headers under status 200.
	var outcome struct{ Error any }
	if json.Unmarshal(a.body, &outcome) == nil && outcome.Error != nil {
		return s.rejected(a)
	}
	if json.Unmarshal(a.body, out) != nil {
		return s.malformed()
	}
	return nil
}

func (s *service) malformed() error {
	return failed("The answer from %s is not in the expected format.", s.origin).
		WithHint("Check that %s is the address of this kind of service.", s.setting)
}

func (s *service) rejected(a answer) error {
	why, hint := quote(s.vault, s.hideTokens(complaint(a.body))), "Check that the model exists, takes tools and suits the options given."
	switch {
	case a.status == http.StatusUnauthorized:
		// Services repeat parts of a wrong key, which the vault would not know.
		why, hint = "the key is missing or wrong", fmt.Sprintf("Check the %s (%s).", s.keyName, s.keySetting)
	case a.status == http.StatusForbidden:
		hint = "Check that the key may use this model."
	case a.status == http.StatusNotFound:
		hint = fmt.Sprintf("Check the model's name and %s.", s.setting)
	case a.status == http.StatusTooManyRequests, a.status == http.StatusPaymentRequired:
		hint = "Try again later, or check the account's limits and credit."
	case a.status/100 == 3:
		why, hint = "redirects are not followed", fmt.Sprintf("Give the final address as %s.", s.setting)
	case a.status/100 == 5:
		hint = "Try again later."
	}
	if wait, ok := retryAfter(a.header, time.Now()); ok && wait >= time.Second {
		hint = fmt.Sprintf("It asks for a wait of %s. %s", wait.Round(time.Second), hint)
	}
	return failed("%s answered HTTP %d: %s.", s.origin, a.status, cmp.Or(why, http.StatusText(a.status), "no reason given")).
		WithHint("%s", hint)
}

// complaint finds the message in the error bodies that services use. A page of HTML has none.
func complaint(body []byte) string {
	var value any
	if json.Unmarshal(body, &value) != nil && !bytes.HasPrefix(bytes.TrimSpace(body), []byte("<")) {
		return string(body)
	}
	for {
		switch v := value.(type) {
		case string:
			return v
		case object:
			value = nil
			for _, key := range []string{"error", "detail", "msg", "message"} {
				if v[key] != nil {
					value = v[key]
				}
			}
		case []any:
			if len(v) == 0 {
				return ""
			}
			value = v[0]
		default:
			return ""
		}
	}
}
