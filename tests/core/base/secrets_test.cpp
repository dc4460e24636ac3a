#include "core/base/secrets.h"

#include <QTest>

using namespace stallview;

class SecretsTest : public QObject {
    Q_OBJECT
private slots:
    void aPasswordInAUrlMayHoldBothASlashAndAnAt() {
        QVERIFY(stallview::withoutSecrets("https://u:p/a@ss@host/x@2") == "https://u:***@host/x@2");
    }
    void secretsAreMasked();
    void knownTokensNeedNoName();
    void innocentTextStays();
    void aNameMayStandApart();
};

void SecretsTest::secretsAreMasked() {
    const std::vector<std::pair<std::string, std::string>> cases = {
        {"./train --api-key=abc --epochs 3", "./train --api-key=*** --epochs 3"},
        {"./train --password hunter2 -v", "./train --password *** -v"},
        {"./train --hf_token 'a b' x", "./train --hf_token '***' x"},
        {"./train --key 9f8a7b6c5d4e3f2a", "./train --key ***"},
        {"env PGPASSWORD=12,3 HF_TOKEN=abc run", "env PGPASSWORD=*** HF_TOKEN=*** run"},
        {"AWS_SECRET_ACCESS_KEY=a/b+c", "AWS_SECRET_ACCESS_KEY=***"},
        {"DB_PASSWORD_PROD=abc API_KEY_2=abc", "DB_PASSWORD_PROD=*** API_KEY_2=***"},
        {"SECRET_KEY_BASE=abc API_KEYS=a,b", "SECRET_KEY_BASE=*** API_KEYS=***"},
        {"Server=h;Uid=ann;Pwd=abc", "Server=h;Uid=ann;Pwd=***"},
        {"./load --pass abc --pwd=abc", "./load --pass *** --pwd=***"},
        {"./load --auth ann:abc", "./load --auth ann:***"},
        {"./load --proxy-user ann:abc", "./load --proxy-user ann:***"},
        {"mysql -u ann -pabc db", "mysql -u ann -p*** db"},
        {"./load --pw=abc -v", "./load --pw=*** -v"},
        {"sshpass -p abc ssh h", "sshpass -p *** ssh h"},
        {"<password>abc</password>", "<password>***</password>"},
        {"token: 9f8a7b6c5d4e3f2a", "token: ***"},
        {"s3://ann:a/b+c@example.org/x", "s3://ann:***@example.org/x"},
        {"MYSQL_PWD=abc", "MYSQL_PWD=***"},
        {"password: hunter2", "password: ***"},
        {"clientSecret = abc", "clientSecret = ***"},
        {R"({"apiKey": "a\"b", "n": 1})", R"({"apiKey": "***", "n": 1})"},
        {R"("{\"token\":\"abc\"}")", R"("{\"token\":\"***\"}")"},
        {"{'credentials': 'abc'}", "{'credentials': '***'}"},
        {R"(["run", "--token", "abc"])", R"(["run", "--token", "***"])"},
        {"at https://ann:p@ss@example.org/x", "at https://ann:***@example.org/x"},
        {"at https://ann:hunt…", "at https://ann:***…"},
        {"/get?access_token=abc&page=2", "/get?access_token=***&page=2"},
        {"/get?a=1&sig=a1b2c3d4e5f6%3D&b=2", "/get?a=1&sig=***&b=2"},
        {"Cookie: session=a1b2c3d4e5f6", "Cookie: ***"},
        {"Authorization: Basic YW5uOnB3", "Authorization: Basic ***"},
        {"sent Bearer abcdef.1234567890", "sent Bearer ***"},
        {"curl -s -u ann:pw example.org", "curl -s -u ann:*** example.org"},
        {"\xff --secret=\xfe", "\xff --secret=***"},
    };
    for (const auto& [text, masked] : cases) {
        QCOMPARE(withoutSecrets(text), masked);
        QCOMPARE(withoutSecrets(masked), masked);
    }
}

void SecretsTest::knownTokensNeedNoName() {
    for (const std::string prefix :
         {"ghp_", "gho_", "ghu_", "ghs_", "ghr_", "github_pat_", "glpat-", "hf_", "sk-", "sk-proj-",
          "sk_live_", "xoxb-", "ya29.", "pypi-AgE", "npm_", "nvapi-", "eyJxxxxxxxx."}) {
        const std::string end = prefix.starts_with("eyJ") ? ".x" : "";
        QCOMPARE(withoutSecrets(std::string("a ").append(prefix).append(36, 'x').append(end)),
                 "a ***");
    }
    QCOMPARE(withoutSecrets("AKIA" + std::string(16, 'X')), "***");
    QCOMPARE(withoutSecrets("AIza" + std::string(35, 'x')), "***");
}

void SecretsTest::innocentTextStays() {
    for (const char* text : {"max_tokens=512",
                             "--key-size 5",
                             "--key 5",
                             "--sort-key name",
                             "--tokenizer gpt2",
                             "eos_token=</s>",
                             "pad_token=pad",
                             "token=42, n=3",
                             "time_per_token=3ms",
                             "PWD=/home/ann",
                             "exec --pwd /work",
                             "ffmpeg --pass 2",
                             "mysql -p db",
                             "http://[::1]:80/a@b",
                             "--auth https://example.org",
                             "MAX_TOKEN_LENGTH=long",
                             "--no-password input.txt",
                             "--password --verbose",
                             "--password-file /etc/pw",
                             "use_auth_token=True",
                             "--token $HF_TOKEN",
                             "unexpected token: end",
                             "Token::next()",
                             "the password is wrong",
                             "forward pass 12",
                             "pass=inline",
                             R"({"key":"a1b2c3d4e5f6a7b8"})",
                             "https://example.org:8080/a@b",
                             "ssh://git@example.org/x",
                             "secret.py(12): get_secret",
                             "task-0123456789abcdefghijklmnop",
                             "monkey=banana"})
        QCOMPARE(withoutSecrets(text), text);
}

void SecretsTest::aNameMayStandApart() {
    QCOMPARE(withoutSecrets("spalloc_password", "two words"), "***");
    QCOMPARE(withoutSecrets("env.SERVICE_KEY", "9f8a7b6c5d4e3f2a"), "***");
    QCOMPARE(withoutSecrets("server", "https://ann:pw@example.org"), "https://ann:***@example.org");
    QCOMPARE(withoutSecrets("max_tokens", "many"), "many");
}

QTEST_GUILESS_MAIN(SecretsTest)
#include "secrets_test.moc"
