//! PDFs. Objects are numbered from 1, and the first is the catalog.

use sha2::{Digest, Sha256};

use super::cipher::{aes, md5, rc4};

pub fn stream(keys: &str, content: impl AsRef<[u8]>) -> Vec<u8> {
    let content = content.as_ref();
    [format!("<<{keys}/Length {}>>\nstream\n", content.len()).as_bytes(), content, b"\nendstream"].concat()
}

pub fn file(objects: &[Vec<u8>], trailer: &str) -> Vec<u8> {
    let (mut bytes, mut table) = (b"%PDF-1.7\n".to_vec(), String::from("0000000000 65535 f \n"));
    for (object, number) in objects.iter().zip(1..) {
        table += &format!("{:010} 00000 n \n", bytes.len());
        bytes.extend([format!("{number} 0 obj\n").as_bytes(), object, b"\nendobj\n"].concat());
    }
    let (size, at) = (objects.len() + 1, bytes.len());
    bytes.extend(
        format!("xref\n0 {size}\n{table}trailer\n<</Size {size}/Root 1 0 R{trailer}>>\nstartxref\n{at}\n%%EOF\n")
            .bytes(),
    );
    bytes
}

/// A document of one page, on which `/F` is Courier: each letter is 0.6 em wide.
#[derive(Default)]
pub struct Page {
    pub content: Vec<u8>,
    pub catalog: &'static str,
    pub page: &'static str,
    pub fonts: &'static str,
    pub resources: &'static str,
    pub trailer: String,
    /// Further objects, from number 6 on.
    pub objects: Vec<Vec<u8>>,
}

impl Page {
    pub fn drawing(operators: &str) -> Page {
        Page { content: stream("", operators), ..Page::default() }
    }

    pub fn saying(text: &str) -> Page {
        Page::drawing(&format!("BT /F 10 Tf ({text}) Tj ET"))
    }

    pub fn build(self) -> Vec<u8> {
        let Page { catalog, page, fonts, resources, .. } = self;
        let own = [
            format!("<</Type/Catalog/Pages 2 0 R{catalog}>>").into_bytes(),
            format!("<</Type/Pages/Kids[3 0 R]/Count 1/MediaBox[0 0 600 800]/Resources<</Font<</F 4 0 R{fonts}>>{resources}>>>>").into_bytes(),
            format!("<</Type/Page/Parent 2 0 R/Contents 5 0 R{page}>>").into_bytes(),
            b"<</Type/Font/Subtype/Type1/BaseFont/Courier/Encoding/WinAnsiEncoding>>".to_vec(),
            self.content,
        ];
        file(&[&own[..], &self.objects].concat(), &self.trailer)
    }
}

pub fn annotated() -> Page {
    Page {
        catalog: "/AcroForm<</Fields[7 0 R<</T(unplaced)/V(offstage)>>]>>/Outlines<</First<</Title(Chapter)>>>>\
                  /Names<</EmbeddedFiles<</Names[(a) 8 0 R]>>>>",
        page: "/Annots[6 0 R 7 0 R<</Subtype/FileAttachment/FS 8 0 R>>]",
        trailer: "/Info 10 0 R".into(),
        objects: vec![
            "<</Subtype/Text/Contents(doubtful)/T(Lee)>>".into(),
            "<</Subtype/Widget/T(name)/V<FEFF0416>>>".into(),
            "<</F(notes.txt)/EF<</F 9 0 R>>>>".into(),
            stream("/Filter/FlateDecode", super::zlib(b"heron")),
            "<</Title(Caf\\351)/Creator(Writer)/CreationDate(D:20200106110000+01'00')/ModDate(D:2021)>>".into(),
        ],
        ..Page::saying("Body")
    }
}

fn encrypted(content: Vec<u8>, settings: String) -> Vec<u8> {
    let trailer = "/Encrypt 6 0 R/ID[(id)(id)]".into();
    Page { content: stream("", content), objects: vec![settings.into()], trailer, ..Page::default() }.build()
}

/// Revision 2: RC4 with 40 bits.
pub fn with_rc4(operators: &str, password: &str) -> Vec<u8> {
    let padding = hex::decode("28BF4E5E4E758A4164004E56FFFA01082E2E00B6D0683E802F0CA9FE6453697A").unwrap();
    let (padded, owner) = ([password.as_bytes(), &padding].concat(), [1; 32]);
    let key = &md5(&[&padded[..32], &owner, &(-4i32).to_le_bytes(), b"id"])[..5];
    let [owner, user] = [&owner[..], &rc4(key, &padding)].map(hex::encode);
    let content = rc4(&md5(&[key, &[5, 0, 0, 0, 0]])[..10], operators.as_bytes());
    encrypted(content, format!("<</Filter/Standard/V 1/R 2/P -4/O<{owner}>/U<{user}>>>"))
}

/// Revision 5: AES-256 as Acrobat 9 has it.
pub fn with_aes(operators: &str, password: &str) -> Vec<u8> {
    let (key, vector) = ([7; 32], [9; 16]);
    let hash = |salt: &[u8]| Sha256::digest([password.as_bytes(), salt].concat()).to_vec();
    let user = hex::encode([&hash(b"checking")[..], b"checking", b"for keys"].concat());
    let (wrapped, owner) = (hex::encode(aes(&hash(b"for keys"), &[0; 16], &key)), "01".repeat(48));
    let padding = 16 - operators.len() % 16;
    let content = aes(&key, &vector, &[operators.as_bytes(), &vec![padding as u8; padding]].concat());
    let settings =
        format!("<</Filter/Standard/V 5/R 5/Length 256/P -4/O<{owner}>/OE<{wrapped}>/U<{user}>/UE<{wrapped}>>>");
    encrypted([&vector[..], &content].concat(), settings)
}
