// OpenSSL's hand-written ciphers and digests, which choose AES-NI, PCLMULQDQ, SHA and AVX2 by CPUID.
#include <openssl/evp.h>
#include <stdio.h>

enum { size = 1 << 20 };
static unsigned char data[size];

static int encrypt_data(const EVP_CIPHER* cipher, int rounds) {
  static const unsigned char key[32] = {1}, nonce[16] = {2};
  EVP_CIPHER_CTX* context = EVP_CIPHER_CTX_new();
  int written, ok = EVP_EncryptInit_ex(context, cipher, NULL, key, nonce);
  while (ok && rounds--) ok = EVP_EncryptUpdate(context, data, &written, data, size);
  EVP_CIPHER_CTX_free(context);
  return ok;
}

static int digest_data(const EVP_MD* digest, int rounds) {
  int ok = 1;
  while (ok && rounds--) ok = EVP_Digest(data, size, data, NULL, digest, NULL);
  return ok;
}

int main(void) {
  if (!encrypt_data(EVP_aes_256_gcm(), 24) || !encrypt_data(EVP_chacha20_poly1305(), 24)) return 1;
  if (!digest_data(EVP_sha512(), 8) || !digest_data(EVP_sha256(), 16)) return 1;
  for (int i = 0; i < 32; i++) printf("%02x", data[i]);
  return puts("") < 0;
}
