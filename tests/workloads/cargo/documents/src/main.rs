//! Takes records from XML to JSON, compresses, restores and searches them, and prints a checksum.

use std::collections::BTreeMap;
use std::error::Error;

use miniz_oxide::{deflate::compress_to_vec, inflate::decompress_to_vec};
use serde_json::{Value, json};

fn main() -> Result<(), Box<dyn Error>> {
    let mut xml = String::from("<orders>");
    for id in 0..30_000_u64 {
        let (user, price) = (id * 7919 % 1009, id * 104_729 % 9973);
        xml += &format!(r#"<order id="{id}" price="{price}">user{user}@shop{}.example</order>"#, id % 13);
    }
    xml += "</orders>";

    let document = roxmltree::Document::parse(&xml)?;
    let record = |order: roxmltree::Node| json!({ "id": order.attribute("id"), "price": order.attribute("price"), "mail": order.text() });
    let records: Value = document.root_element().children().map(record).collect();
    let packed = compress_to_vec(&serde_json::to_vec(&records)?, 6);
    let records: Vec<Value> = serde_json::from_slice(&decompress_to_vec(&packed).map_err(|_| "damaged")?)?;

    let address = regex_lite::Regex::new(r"^(\w+)@(\w+)\.")?;
    let mut totals: BTreeMap<String, u64> = BTreeMap::new();
    for record in &records {
        let parts = record["mail"].as_str().and_then(|mail| address.captures(mail)).ok_or("no address")?;
        let price: u64 = record["price"].as_str().ok_or("no price")?.parse()?;
        *totals.entry(format!("{} {}", &parts[2], &parts[1])).or_default() += price;
    }
    println!("{} {} {:?}", packed.len(), totals.len(), totals.values().max());
    Ok(())
}
