package egress

import (
	"crypto/ecdsa"
	"crypto/elliptic"
	"crypto/rand"
	"crypto/sha256"
	"crypto/tls"
	"crypto/x509"
	"encoding/base64"
	"fmt"
	"time"
)

// Identity is the certificate under which proxies read one browser's secure WebSockets. That browser takes it for
// any host, so it is made anew for each, and never leaves memory or loopback.
type Identity struct {
	certificate tls.Certificate
	// KeyHash is how the browser is told of it.
	KeyHash string
}

// NewIdentity makes one.
func NewIdentity() (*Identity, error) {
	key, err := ecdsa.GenerateKey(elliptic.P256(), rand.Reader)
	if err != nil {
		return nil, fmt.Errorf("making the proxy's key: %w", err)
	}
	template := &x509.Certificate{NotBefore: time.Now(), NotAfter: time.Now().AddDate(1, 0, 0), DNSNames: []string{"tabrein.invalid"}}
	der, err := x509.CreateCertificate(rand.Reader, template, template, key.Public(), key)
	if err != nil {
		return nil, fmt.Errorf("making the proxy's certificate: %w", err)
	}
	public, _ := x509.MarshalPKIXPublicKey(key.Public()) // The certificate has just been made of it.
	hash := sha256.Sum256(public)
	return &Identity{tls.Certificate{Certificate: [][]byte{der}, PrivateKey: key}, base64.StdEncoding.EncodeToString(hash[:])}, nil
}
