package certs

import (
	"crypto/ecdsa"
	"crypto/elliptic"
	"crypto/rand"
	"crypto/tls"
	"crypto/x509"
	"crypto/x509/pkix"
	"encoding/pem"
	"net"
	"time"
)

const (
	year = 365 * 24 * time.Hour
	// skew lets a machine whose clock is behind accept a new certificate.
	skew = time.Hour
)

// PEM is a certificate and its key, as they are saved.
type PEM struct{ Cert, Key []byte }

// NewAuthority makes a certificate authority that lasts ten years.
func NewAuthority() (PEM, error) {
	return sign(&x509.Certificate{
		Subject: pkix.Name{CommonName: "Wheelhouse authority"}, NotAfter: time.Now().Add(10 * year),
		IsCA: true, BasicConstraintsValid: true, MaxPathLenZero: true, KeyUsage: x509.KeyUsageCertSign,
	}, nil)
}

// Issue makes a server's certificate for one or more names or IP addresses, which lasts a year. With peer it also
// identifies a client, as the nodes of a cluster need among themselves.
func (authority PEM) Issue(names []string, peer bool) (PEM, error) {
	parent, err := tls.X509KeyPair(authority.Cert, authority.Key)
	if err != nil {
		return PEM{}, err
	}
	template := &x509.Certificate{
		Subject: pkix.Name{CommonName: names[0]}, NotAfter: time.Now().Add(year),
		KeyUsage: x509.KeyUsageDigitalSignature, ExtKeyUsage: []x509.ExtKeyUsage{x509.ExtKeyUsageServerAuth},
	}
	if peer {
		template.ExtKeyUsage = append(template.ExtKeyUsage, x509.ExtKeyUsageClientAuth)
	}
	for _, name := range names {
		if ip := net.ParseIP(name); ip != nil {
			template.IPAddresses = append(template.IPAddresses, ip)
		} else {
			template.DNSNames = append(template.DNSNames, name)
		}
	}
	return sign(template, &parent)
}

// sign gives a certificate a new key. One without a parent signs itself.
func sign(template *x509.Certificate, parent *tls.Certificate) (PEM, error) {
	key, err := ecdsa.GenerateKey(elliptic.P256(), rand.Reader)
	if err != nil {
		return PEM{}, err
	}
	if parent == nil {
		parent = &tls.Certificate{Leaf: template, PrivateKey: key}
	}
	template.NotBefore = time.Now().Add(-skew)
	cert, err := x509.CreateCertificate(rand.Reader, template, parent.Leaf, key.Public(), parent.PrivateKey)
	if err != nil {
		return PEM{}, err
	}
	private, err := x509.MarshalPKCS8PrivateKey(key)
	return PEM{
		Cert: pem.EncodeToMemory(&pem.Block{Type: "CERTIFICATE", Bytes: cert}),
		Key:  pem.EncodeToMemory(&pem.Block{Type: "PRIVATE KEY", Bytes: private}),
	}, err
}
