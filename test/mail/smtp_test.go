package mail_test

import (
	"crypto/x509"
	"encoding/pem"
	"net/http/httptest"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"testing"

	"github.com/sfit-hpc/sfit/test/lab"
)

func writeFile(t *testing.T, text []byte) string {
	path := filepath.Join(t.TempDir(), "file")
	must(t, os.WriteFile(path, text, 0o600))
	return path
}

// loopbackCertificate borrows the certificate for 127.0.0.1 that Go keeps for tests.
func loopbackCertificate(t *testing.T) (certificate, key string) {
	server := httptest.NewTLSServer(nil)
	defer server.Close()
	secret, err := x509.MarshalPKCS8PrivateKey(server.TLS.Certificates[0].PrivateKey)
	must(t, err)
	return writeFile(t, pem.EncodeToMemory(&pem.Block{Type: "CERTIFICATE", Bytes: server.Certificate().Raw})),
		writeFile(t, pem.EncodeToMemory(&pem.Block{Type: "PRIVATE KEY", Bytes: secret}))
}

func TestTLSAndLogin(t *testing.T) {
	t.Parallel()
	certificate, key := loopbackCertificate(t)
	for security, option := range map[string]string{"starttls": "--smtp-require-starttls", "tls": "--smtp-require-tls"} {
		t.Run(security, func(t *testing.T) {
			server := startMailpit(t, option, "--smtp-tls-cert", certificate, "--smtp-tls-key", key,
				"--smtp-auth-file", writeFile(t, []byte("slurm:right\n")), "--smtp-allowed-recipients", `@example\.org$`)
			spool := t.TempDir()
			expect := func(code int, text, ca, password string, args ...string) {
				t.Helper()
				command := exec.Command(lab.Binary(t), append([]string{"mail"}, args...)...)
				command.Env = []string{
					"SFIT_MAIL_SMTP=" + server.smtp, "SFIT_MAIL_SMTP_SECURITY=" + security, "SFIT_MAIL_SMTP_CA_FILE=" + ca, "SFIT_MAIL_SPOOL=" + spool,
					"SFIT_MAIL_SMTP_USER=slurm", "SFIT_MAIL_SMTP_PASSWORD_FILE=" + writeFile(t, []byte(password+"\r\n")),
				}
				if got := lab.Capture(t, command); got.Code != code || !strings.Contains(got.Stdout+got.Stderr, text) {
					t.Errorf("%q: want exit code %d and %q, got %+v", args, code, text, got)
				}
			}
			const began = "Slurm Job_id=7 Name=größe Began, Queued time 00:00:01"
			// A fault in the set-up keeps the message, for when it has been mended.
			expect(1, "certificate", "", "right", "-s", began, "ana@example.org")
			expect(1, "1 message will be tried again", certificate, "wrong", "--flush")
			expect(0, "Sent 1 message", certificate, "right", "--flush")
			expect(1, "1 message had to be set aside", certificate, "right", "-s", began, "stranger@example.net")
			expect(0, "said: 550", certificate, "right", "--status")
			server.await(t, "Job 7").expect(t, "Job 7 started: größe", "ana@example.org", "größe")
		})
	}
}

func TestAServerWithoutTLSIsRefusedWhereTLSIsWanted(t *testing.T) {
	t.Parallel()
	server := startMailpit(t)
	command := exec.Command(lab.Binary(t), "-s", "Slurm Job_id=7 Name=a Began", "ana@example.org")
	command.Env = []string{"SFIT_MAIL_SMTP=" + server.smtp, "SFIT_MAIL_SMTP_SECURITY=starttls", "SFIT_MAIL_SPOOL=" + t.TempDir()}
	if got := lab.Capture(t, command); got.Code != 1 || !strings.Contains(got.Stderr, "STARTTLS") || len(server.all(t, "")) > 0 {
		t.Errorf("%+v", got)
	}
}
