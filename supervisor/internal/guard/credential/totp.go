package credential

import (
	"strings"
	"time"

	"github.com/pquerna/otp"
	"github.com/pquerna/otp/totp"
)

const (
	// minSeedCharacters is more than a code has, so that a stored code is not taken for a seed.
	minSeedCharacters = 10
	minCodeDigits     = 5
	maxCodeDigits     = 9
)

// totpCode returns the code for a base32 seed or an otpauth:// address, and the seed as written there.
func totpCode(value string, now time.Time) (code, seed string, ok bool) {
	seed = strings.TrimSpace(value)
	options := totp.ValidateOpts{Digits: otp.DigitsSix}
	if strings.HasPrefix(strings.ToLower(seed), "otpauth://") {
		key, err := otp.NewKeyFromURL(seed)
		if err != nil || !strings.EqualFold(key.Type(), "totp") {
			return "", "", false
		}
		seed = key.Secret()
		options = totp.ValidateOpts{Period: uint(key.Period()), Digits: key.Digits(), Algorithm: key.Algorithm(), Encoder: key.Encoder()}
	}
	seed = strings.TrimRight(seed, "=")
	compact := strings.Join(strings.Fields(seed), "")
	if len(compact) < minSeedCharacters || options.Digits < minCodeDigits || options.Digits > maxCodeDigits {
		return "", "", false
	}
	code, err := totp.GenerateCodeCustom(compact, now, options)
	return code, seed, err == nil
}
