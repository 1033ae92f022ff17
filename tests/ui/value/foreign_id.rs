mod stripe {
    pub struct CustomerId;
}

#[derive(keyschema::KeySchema)]
#[keys(plan = "customer:{id}:plan")]
struct Customer {
    #[hash_tag]
    id: stripe::CustomerId,
}

fn main() {}
